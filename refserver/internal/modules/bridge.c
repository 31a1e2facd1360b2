// Libraries, their memory and their strings.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "_cgo_export.h"
#include "bridge.h"

#if defined(__APPLE__)
#include <malloc/malloc.h>
#define malloc_usable_size malloc_size
#elif defined(__FreeBSD__)
#include <malloc_np.h>
#else
#include <malloc.h>
#endif

static library *newest;
static __thread library *current;
static __thread const char *lacked;

// The caller holds a lock around this and library_is_open.
library *library_open(const char *path, const char **problem) {
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (handle == NULL) {
        *problem = strdup(dlerror());
        return NULL;
    }
    Dl_info info = {0};
    dladdr(dlsym(handle, "RedisModule_OnLoad"), &info);
    library *lib = malloc(sizeof *lib);
    *lib = (library){.get_api = get_api, .handle = handle, .base = info.dli_fbase, .older = newest};
    __atomic_store_n(&newest, lib, __ATOMIC_RELEASE);
    return lib;
}

int library_is_open(const char *path) {
    void *handle = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
    if (handle != NULL) dlclose(handle);
    return handle != NULL;
}

void *library_symbol(library *lib, const char *name) { return dlsym(lib->handle, name); }

void library_close(library *lib) { dlclose(lib->handle); }

library *library_current(void) { return current ? current : __atomic_load_n(&newest, __ATOMIC_ACQUIRE); }

// A process may hold several servers, and many API functions take no context.
// A module's own thread is therefore told by the code that it calls from.
library *library_calling(void *return_address) {
    Dl_info info;
    if (current == NULL && dladdr(return_address, &info)) {
        library *lib = library_current();
        while (lib != NULL && lib->base != info.dli_fbase) lib = lib->older;
        current = lib;
    }
    return library_current();
}

outcome library_invoke(library *lib, uintptr_t function, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d) {
    library *outer = current;
    const char *outer_lacked = lacked;
    current = lib;
    lacked = NULL;
    uintptr_t result = ((uintptr_t(*)(uintptr_t, uintptr_t, uintptr_t, uintptr_t))function)(a, b, c, d);
    outcome out = {result, lacked};
    current = outer;
    lacked = outer_lacked;
    return out;
}

void library_lacks(const char *name, void *return_address) {
    lacked = name;
    reportLacking((uintptr_t)library_calling(return_address), (uintptr_t)name);
}

size_t usable_size(void *memory) { return memory ? malloc_usable_size(memory) : 0; }

// The API promises that an allocation does not fail.
void *library_resize(library *lib, void *memory, size_t size) {
    int64_t before = usable_size(memory);
    memory = realloc(memory, size ? size : 1);
    if (memory == NULL) {
        fprintf(stderr, "out of memory: a module asked for %zu bytes\n", size);
        abort();
    }
    __atomic_fetch_add(&lib->allocated, (int64_t)usable_size(memory) - before, __ATOMIC_RELAXED);
    return memory;
}

void library_free(library *lib, void *memory) {
    __atomic_fetch_sub(&lib->allocated, usable_size(memory), __ATOMIC_RELAXED);
    free(memory);
}

char *library_copy(library *lib, const char *bytes, size_t length) {
    char *copy = library_resize(lib, NULL, length + 1);
    if (bytes != NULL) {
        memcpy(copy, bytes, length);
    } else {
        memset(copy, 0, length);
    }
    copy[length] = '\0';
    return copy;
}

module_string *string_new(library *lib, const char *bytes, size_t length) {
    module_string *s = library_resize(lib, NULL, sizeof *s);
    *s = (module_string){library_copy(lib, bytes, length), length, lib, 1};
    return s;
}

void string_append(module_string *s, const char *bytes, size_t length) {
    size_t needed = s->length + length + 1;
    char *old = NULL; // It may hold the bytes to append.
    if (needed > usable_size(s->bytes)) {
        old = s->bytes;
        s->bytes = memcpy(library_resize(s->owner, NULL, 2 * needed), old, s->length);
    }
    memcpy(s->bytes + s->length, bytes, length);
    s->length += length;
    s->bytes[s->length] = '\0';
    library_free(s->owner, old);
}

void string_release(module_string *s) {
    if (__atomic_sub_fetch(&s->references, 1, __ATOMIC_ACQ_REL) == 0) {
        library_free(s->owner, s->bytes);
        library_free(s->owner, s);
    }
}

uintptr_t next_pointer(uintptr_t arguments) { return (uintptr_t)va_arg(*(va_list *)arguments, void *); }
long long next_integer(uintptr_t arguments) { return va_arg(*(va_list *)arguments, long long); }
void set_errno(int code) { errno = code; }
