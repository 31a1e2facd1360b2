// The table of API functions, and those that Go cannot define: the variadic
// ones, those with a long double, and those that must know who calls them.
#define _GNU_SOURCE
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "_cgo_export.h"
#include "bridge.h"

#define CALLER library_calling(__builtin_return_address(0))
#define WORD(pointer) ((uintptr_t)(pointer))

// Runs a statement with the variable arguments that follow last, as `arguments`.
#define WITH_ARGUMENTS(last, statement) \
    va_list arguments;                  \
    va_start(arguments, last);          \
    statement;                          \
    va_end(arguments)

// Declares `text` and `length`, from a format and its arguments. Free the text.
#define FORMAT(format)   \
    char *text = NULL;   \
    int length;          \
    WITH_ARGUMENTS(format, if ((length = vasprintf(&text, format, arguments)) < 0) (text = NULL, length = 0))

static void *apiAlloc(size_t size) { return library_resize(CALLER, NULL, size); }
static void *apiRealloc(void *memory, size_t size) { return library_resize(CALLER, memory, size); }
static void apiFree(void *memory) { library_free(CALLER, memory); }
static char *apiStrdup(const char *text) { return library_copy(CALLER, text, strlen(text)); }
static size_t apiMallocSize(void *memory) { return usable_size(memory); }
static size_t apiMallocUsableSize(void *memory) { return usable_size(memory); }
static size_t apiMallocSizeString(module_string *s) { return usable_size(s) + usable_size(s->bytes); }

static void *apiCalloc(size_t count, size_t size) {
    if (__builtin_mul_overflow(count, size, &size)) size = SIZE_MAX;
    return memset(library_resize(CALLER, NULL, size), 0, size);
}

static void *apiTryAlloc(size_t size) {
    void *memory = malloc(size);
    __atomic_fetch_add(&CALLER->allocated, usable_size(memory), __ATOMIC_RELAXED);
    return memory;
}

static const char *apiStringPtrLen(const module_string *s, size_t *length) {
    static const module_string missing = {"(NULL string reply referenced in module)", 40};
    if (s == NULL) s = &missing;
    if (length != NULL) *length = s->length;
    return s->bytes;
}

static uintptr_t apiGetThreadSafeContext(uintptr_t blocked) { return newThreadContext(WORD(CALLER), blocked); }

static uintptr_t apiCall(uintptr_t ctx, const char *command, const char *format, ...) {
    GoInt32 code = 0;
    WITH_ARGUMENTS(format, uintptr_t reply = callCommand(ctx, WORD(command), WORD(format), WORD(&arguments), &code));
    errno = code;
    return reply;
}

static int apiReplicate(uintptr_t ctx, const char *command, const char *format, ...) {
    WITH_ARGUMENTS(format, int status = replicateCommand(ctx, WORD(command), WORD(format), WORD(&arguments)));
    return status;
}

static void apiEmitAOF(uintptr_t io, const char *command, const char *format, ...) {
    WITH_ARGUMENTS(format, emitCommand(io, WORD(command), WORD(format), WORD(&arguments)));
}

static int apiHashSet(uintptr_t key, int flags, ...) {
    WITH_ARGUMENTS(flags, int count = setHashFields(key, flags, WORD(&arguments)));
    return count;
}

static int apiHashGet(uintptr_t key, int flags, ...) {
    WITH_ARGUMENTS(flags, int status = getHashFields(key, flags, WORD(&arguments)));
    return status;
}

static void apiLog(uintptr_t ctx, const char *level, const char *format, ...) {
    FORMAT(format);
    writeLog(WORD(CALLER), WORD(level), WORD(text), length);
    free(text);
}

#define apiLogIOError apiLog

static uintptr_t apiCreateStringPrintf(uintptr_t ctx, const char *format, ...) {
    FORMAT(format);
    uintptr_t s = apiCreateString(ctx, WORD(text), length);
    free(text);
    return s;
}

static int apiReplyWithErrorFormat(uintptr_t ctx, const char *format, ...) {
    FORMAT(format);
    int status = apiReplyWithError(ctx, WORD(text));
    free(text);
    return status;
}

static void api_Assert(const char *claim, const char *file, int line) {
    apiLog(0, "warning", "the assertion %s failed at %s:%d", claim, file, line);
    abort();
}

// The largest long double has 4,933 digits.
typedef char digits[5120];

static int spell(digits text, long double x, int human_friendly) {
    int length = snprintf(text, sizeof(digits), human_friendly ? "%.17Lf" : "%.17Lg", x);
    if (!human_friendly || !isfinite(x)) return length;
    while (text[length - 1] == '0') length--;
    if (text[length - 1] == '.') length--;
    text[length] = '\0';
    return strcmp(text, "-0") == 0 ? sprintf(text, "0") : length;
}

static uintptr_t apiCreateStringFromLongDouble(uintptr_t ctx, long double x, int human_friendly) {
    digits text;
    return apiCreateString(ctx, WORD(text), spell(text, x, human_friendly));
}

static int apiReplyWithLongDouble(uintptr_t ctx, long double x) {
    digits text;
    return replyWithDigits(ctx, WORD(text), spell(text, x, 1));
}

static int apiStringToLongDouble(const module_string *s, long double *out) {
    char *end;
    errno = 0;
    long double x = strtold(s->bytes, &end);
    int lost = errno == ERANGE && (isinf(x) || x == 0);
    if (s->length == 0 || isspace((unsigned char)s->bytes[0]) || end != s->bytes + s->length || lost || isnan(x)) return 1;
    *out = x;
    return 0;
}

// A file has it as hexadecimal text with its NUL, which loses no bit.
static void apiSaveLongDouble(uintptr_t io, long double x) {
    char text[64];
    apiSaveStringBuffer(io, WORD(text), snprintf(text, sizeof text, "%La", x) + 1);
}

static long double apiLoadLongDouble(uintptr_t io) {
    char *text = (char *)apiLoadStringBuffer(io, NULL);
    long double x = text ? strtold(text, NULL) : 0;
    apiFree(text);
    return x;
}

#define apiGetApi get_api
#define apiGetKeyNameFromDigest apiGetKeyNameFromIO
#define apiGetKeyNameFromOptCtx apiGetKeyNameFromIO
#define apiGetDbIdFromDigest apiGetDbIdFromIO
#define apiGetDbIdFromOptCtx apiGetDbIdFromIO
#define F(name) {"RedisModule_" #name, (void *)api##name}

static const struct {
    const char *name;
    void *function;
} functions[] = {
    F(AbortBlock), F(Alloc), F(AutoMemory), F(AvoidReplicaTraffic), F(BlockClient), F(BlockClientGetPrivateData),
    F(BlockClientOnKeys), F(BlockClientOnKeysWithFlags), F(BlockClientSetPrivateData), F(BlockedClientDisconnected),
    F(BlockedClientMeasureTimeEnd), F(BlockedClientMeasureTimeStart), F(Call), F(CallReplyArrayElement),
    F(CallReplyAttribute), F(CallReplyAttributeElement), F(CallReplyBigNumber), F(CallReplyBool), F(CallReplyDouble),
    F(CallReplyInteger), F(CallReplyLength), F(CallReplyMapElement), F(CallReplyProto), F(CallReplySetElement),
    F(CallReplyStringPtr), F(CallReplyType), F(CallReplyVerbatim), F(Calloc), F(ChannelAtPosWithFlags), F(CloseKey),
    F(CreateCommand), F(CreateDataType), F(CreateString), F(CreateStringFromCallReply), F(CreateStringFromDouble),
    F(CreateStringFromLongDouble), F(CreateStringFromLongLong), F(CreateStringFromStreamID), F(CreateStringFromString),
    F(CreateStringFromULongLong), F(CreateStringPrintf), F(CreateSubcommand), F(DbSize), F(DeleteKey),
    F(DigestAddLongLong), F(DigestAddStringBuffer), F(DigestEndSequence), F(EmitAOF), F(Free), F(FreeCallReply),
    F(FreeString), F(FreeThreadSafeContext), F(GetAbsExpire), F(GetApi), F(GetBlockedClientHandle),
    F(GetBlockedClientPrivateData), F(GetBlockedClientReadyKey), F(GetClientId), F(GetCommand), F(GetContextFlags),
    F(GetContextFromIO), F(GetCurrentCommandName), F(GetDbIdFromDigest), F(GetDbIdFromIO), F(GetDbIdFromModuleKey),
    F(GetDbIdFromOptCtx), F(GetDetachedThreadSafeContext), F(GetExpire), F(GetKeyNameFromDigest), F(GetKeyNameFromIO),
    F(GetKeyNameFromModuleKey), F(GetKeyNameFromOptCtx), F(GetLFU), F(GetLRU), F(GetOpenKeyModesAll), F(GetSelectedDb),
    F(GetServerVersion), F(GetThreadSafeContext), F(GetToDbIdFromOptCtx), F(GetToKeyNameFromOptCtx),
    F(GetTypeMethodVersion), F(GetUsedMemoryRatio), F(HashGet), F(HashSet), F(HoldString), F(IsBlockedReplyRequest),
    F(IsBlockedTimeoutRequest), F(IsChannelsPositionRequest), F(IsIOError), F(IsKeysPositionRequest),
    F(IsModuleNameBusy), F(KeyAtPos), F(KeyAtPosWithFlags), F(KeyExists), F(KeyType), F(LatencyAddSample),
    F(ListDelete), F(ListGet), F(ListInsert), F(ListPop), F(ListPush), F(ListSet), F(LoadDataTypeFromString),
    F(LoadDataTypeFromStringEncver), F(LoadDouble), F(LoadFloat), F(LoadLongDouble), F(LoadSigned), F(LoadString),
    F(LoadStringBuffer), F(LoadUnsigned), F(Log), F(LogIOError), F(MallocSize), F(MallocSizeString),
    F(MallocUsableSize), F(Microseconds), F(Milliseconds), F(ModuleTypeGetType), F(ModuleTypeGetValue),
    F(ModuleTypeReplaceValue), F(ModuleTypeSetValue), F(NotifyKeyspaceEvent), F(OpenKey), F(PoolAlloc), F(RandomKey),
    F(Realloc), F(Replicate), F(ReplicateVerbatim), F(ReplySetArrayLength), F(ReplySetAttributeLength),
    F(ReplySetMapLength), F(ReplySetSetLength), F(ReplyWithArray), F(ReplyWithAttribute), F(ReplyWithBigNumber),
    F(ReplyWithBool), F(ReplyWithCString), F(ReplyWithCallReply), F(ReplyWithDouble), F(ReplyWithEmptyArray),
    F(ReplyWithEmptyString), F(ReplyWithError), F(ReplyWithErrorFormat), F(ReplyWithLongDouble), F(ReplyWithLongLong),
    F(ReplyWithMap), F(ReplyWithNull), F(ReplyWithNullArray), F(ReplyWithSet), F(ReplyWithSimpleString),
    F(ReplyWithString), F(ReplyWithStringBuffer), F(ReplyWithVerbatimString), F(ReplyWithVerbatimStringType),
    F(RetainString), F(SaveDataTypeToString), F(SaveDouble), F(SaveFloat), F(SaveLongDouble), F(SaveSigned),
    F(SaveString), F(SaveStringBuffer), F(SaveUnsigned), F(SelectDb), F(SetAbsExpire), F(SetCommandACLCategories),
    F(SetCommandInfo), F(SetDisconnectCallback), F(SetExpire), F(SetLFU), F(SetLRU), F(SetModuleAttribs),
    F(SetModuleOptions), F(SignalKeyAsReady), F(SignalModifiedKey), F(Strdup), F(StreamAdd), F(StreamDelete),
    F(StreamIteratorDelete), F(StreamIteratorNextField), F(StreamIteratorNextID), F(StreamIteratorStart),
    F(StreamIteratorStop), F(StreamTrimByID), F(StreamTrimByLength), F(StringAppendBuffer), F(StringCompare),
    F(StringDMA), F(StringPtrLen), F(StringSet), F(StringToDouble), F(StringToLongDouble), F(StringToLongLong),
    F(StringToStreamID), F(StringToULongLong), F(StringTruncate), F(ThreadSafeContextLock), F(ThreadSafeContextTryLock),
    F(ThreadSafeContextUnlock), F(TrimStringAllocation), F(TryAlloc), F(UnblockClient), F(UnlinkKey), F(ValueLength),
    F(WrongArity), F(ZsetAdd), F(ZsetFirstInLexRange), F(ZsetFirstInScoreRange), F(ZsetIncrby), F(ZsetLastInLexRange),
    F(ZsetLastInScoreRange), F(ZsetRangeCurrentElement), F(ZsetRangeEndReached), F(ZsetRangeNext), F(ZsetRangePrev),
    F(ZsetRangeStop), F(ZsetRem), F(ZsetScore), F(_Assert),
};

// A module looks up every function in its header, and ignores failures. So each
// name that we lack gets a stand-in of its own, which can say what was called.
enum { STAND_INS = 512 };
static const char *lacked_names[STAND_INS];

#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define SIXTY_FOUR(X, n) \
    EIGHT(X, n##0) EIGHT(X, n##1) EIGHT(X, n##2) EIGHT(X, n##3) EIGHT(X, n##4) EIGHT(X, n##5) EIGHT(X, n##6) EIGHT(X, n##7)
#define EACH_OCTAL(X)                                                       \
    SIXTY_FOUR(X, 00) SIXTY_FOUR(X, 01) SIXTY_FOUR(X, 02) SIXTY_FOUR(X, 03) \
    SIXTY_FOUR(X, 04) SIXTY_FOUR(X, 05) SIXTY_FOUR(X, 06) SIXTY_FOUR(X, 07)
#define DEFINE(n) \
    static void *stand_in_##n(void) { return library_lacks(lacked_names[n], __builtin_return_address(0)), NULL; }
#define ADDRESS(n) stand_in_##n,

EACH_OCTAL(DEFINE)
static void *(*const stand_ins[STAND_INS])(void) = {EACH_OCTAL(ADDRESS)};

static void *stand_in_for(const char *name) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    int n = 0;
    while (n < STAND_INS && lacked_names[n] != NULL && strcmp(lacked_names[n], name) != 0) n++;
    if (n < STAND_INS && lacked_names[n] == NULL) lacked_names[n] = strdup(name);
    pthread_mutex_unlock(&lock);
    if (n < STAND_INS) return (void *)stand_ins[n];
    apiLog(0, "warning", "%s is not supported, and is left NULL", name);
    return NULL;
}

int get_api(const char *name, void **function) {
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        if (strcmp(functions[i].name, name) == 0) {
            *function = functions[i].function;
            return 0;
        }
    }
    *function = stand_in_for(name);
    return 1;
}
