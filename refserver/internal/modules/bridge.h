// What the Go side of the module host asks of C.
#pragma once

#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

// A loaded module. Its address is also the context that OnLoad gets, whose
// first word must be GetApi. It is never freed, as threads may outlive it.
typedef struct library {
    int (*get_api)(const char *name, void **function);
    int64_t allocated;
    void *handle, *base;
    struct library *older;
} library;

// A RedisModuleString. A NUL follows its bytes.
typedef struct {
    char *bytes;
    size_t length;
    library *owner;
    int32_t references;
} module_string;

typedef struct {
    uintptr_t result;
    const char *lacked; // a function that the module called and that we lack
} outcome;

library *library_open(const char *path, const char **problem);
int library_is_open(const char *path);
void *library_symbol(library *lib, const char *name);
void library_close(library *lib);
// The library whose code runs on this thread.
library *library_current(void);
// Calls a function of up to four integers or pointers.
outcome library_invoke(library *lib, uintptr_t function, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d);

// Returns the bytes and a NUL, in memory that counts as the library's.
char *library_copy(library *lib, const char *bytes, size_t length);
void library_free(library *lib, void *memory);

module_string *string_new(library *lib, const char *bytes, size_t length);
void string_append(module_string *s, const char *bytes, size_t length);
void string_release(module_string *s);

uintptr_t next_pointer(uintptr_t arguments);
long long next_integer(uintptr_t arguments);
void set_errno(int code);

// Between the C files.
library *library_calling(void *return_address);
void *library_resize(library *lib, void *memory, size_t size);
void library_lacks(const char *name, void *return_address);
int get_api(const char *name, void **function);
size_t usable_size(void *memory);
