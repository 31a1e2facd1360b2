// The probe calls every function of the module API and checks what comes back. Its
// checks hold in Redis 7.2 too. The files of this folder are compiled as one.
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "module.h"

#define FLAG(result, name, ...) static _Atomic char called_##name;
REDISMODULE_API(FLAG)

static void note(_Atomic char *called) { *called = 1; }

// RM(Name) is RedisModule_Name, and records the call.
#define RM(name) (note(&called_##name), RedisModule_##name)
#define COMMAND(name) static int name(RedisModuleCtx *ctx, RedisModuleString **argv, int argc)
#define STR(text) RM(CreateString)(ctx, text, strlen(text))
#define OPEN(name) RM(OpenKey)(ctx, STR(name), REDISMODULE_READ | REDISMODULE_WRITE)

#define CHECK(claim) check(claim, #claim)
#define OK(call) check((call) == REDISMODULE_OK, #call " succeeds")
#define FAILS(call) check((call) == REDISMODULE_ERR, #call " fails")
#define SETS_ERRNO(claim, code) check((errno = 0, claim) && errno == code, #claim " with " #code)

static const char *failures[100];
static _Atomic int failure_count;

static void check(int holds, const char *claim) {
    if (!holds && failure_count < 100) failures[failure_count++] = claim;
}

static int is(const RedisModuleString *s, const char *want) {
    size_t length;
    const char *text = RM(StringPtrLen)(s, &length);
    return s != NULL && length == strlen(want) && strcmp(text, want) == 0;
}

static int wire_is(RedisModuleCallReply *reply, const char *want) {
    size_t length;
    const char *wire = reply ? RM(CallReplyProto)(reply, &length) : NULL;
    return wire && length == strlen(want) && memcmp(wire, want, length) == 0;
}

static int done(RedisModuleCtx *ctx) { return RM(ReplyWithSimpleString)(ctx, "OK"); }

COMMAND(list_failures) {
    RM(ReplyWithArray)(ctx, failure_count);
    for (int i = 0; i < failure_count; i++) RM(ReplyWithCString)(ctx, failures[i]);
    failure_count = 0;
    return REDISMODULE_OK;
}

COMMAND(list_uncalled) {
    long count = 0;
    RM(ReplyWithArray)(ctx, REDISMODULE_POSTPONED_LEN);
#define LIST(result, name, ...) count += !called_##name && RedisModule_ReplyWithCString(ctx, #name) == REDISMODULE_OK;
    REDISMODULE_API(LIST)
    RM(ReplySetArrayLength)(ctx, count);
    return REDISMODULE_OK;
}

COMMAND(memory) {
    char *bytes = RM(Calloc)(10, 10);
    CHECK(bytes[99] == 0 && RM(MallocSize)(bytes) >= 100);
    bytes = RM(Realloc)(strcpy(bytes, "kept"), 5000);
    CHECK(strcmp(bytes, "kept") == 0 && RM(MallocUsableSize)(bytes) >= 5000);
    char *copy = RM(Strdup)(bytes);
    RM(Free)(bytes);
    CHECK(strcmp(copy, "kept") == 0);
    RM(Free)(copy);
    RM(Free)(NULL);
    CHECK(RM(TryAlloc)(SIZE_MAX / 4) == NULL);
    CHECK(RM(PoolAlloc)(ctx, 0) == NULL);
    memset(RM(PoolAlloc)(ctx, 100000), 1, 100000);
    CHECK(RM(GetUsedMemoryRatio)() == 0);
    return done(ctx);
}

// Holds as many bytes as it is told to.
COMMAND(hoard) {
    static void *held;
    long long size;
    OK(RM(StringToLongLong)(argv[1], &size));
    RM(Free)(held);
    held = RM(Alloc)(size);
    return done(ctx);
}

COMMAND(strings) {
    RM(AutoMemory)(ctx);
    CHECK(is(RM(CreateStringPrintf)(ctx, "%s=%.1f/%d", "x", 2.5, -3), "x=2.5/-3"));
    CHECK(is(RM(CreateStringFromLongLong)(ctx, INT64_MIN), "-9223372036854775808"));
    CHECK(is(RM(CreateStringFromULongLong)(ctx, UINT64_MAX), "18446744073709551615"));
    CHECK(is(RM(CreateStringFromDouble)(ctx, 0.1), "0.1"));
    CHECK(is(RM(CreateStringFromLongDouble)(ctx, 1e20L, 1), "100000000000000000000"));
    CHECK(is(RM(CreateStringFromLongDouble)(ctx, 1e20L, 0), "1e+20"));
    long long n;
    unsigned long long u;
    double d;
    long double ld;
    CHECK(RM(StringToLongLong)(STR("-12"), &n) == REDISMODULE_OK && n == -12);
    CHECK(RM(StringToULongLong)(STR("18446744073709551615"), &u) == REDISMODULE_OK && u == UINT64_MAX);
    CHECK(RM(StringToDouble)(STR("1e3"), &d) == REDISMODULE_OK && d == 1000);
    CHECK(RM(StringToLongDouble)(STR("0.5"), &ld) == REDISMODULE_OK && ld == 0.5L);
    FAILS(RM(StringToLongLong)(STR("012"), &n));
    FAILS(RM(StringToULongLong)(STR("-1"), &u));
    FAILS(RM(StringToDouble)(STR("nan"), &d));
    FAILS(RM(StringToLongDouble)(STR(" 1"), &ld));
    CHECK(RM(StringCompare)(STR("a"), STR("ab")) < 0 && RM(StringCompare)(STR("a"), STR("a")) == 0);

    RedisModuleString *s = RM(CreateStringFromString)(NULL, STR("ab"));
    for (int i = 0; i < 20; i++) OK(RM(StringAppendBuffer)(NULL, s, "cd", 2));
    RM(TrimStringAllocation)(s);
    CHECK(RM(MallocSizeString)(s) >= 42);
    RM(RetainString)(NULL, s);
    FAILS(RM(StringAppendBuffer)(NULL, s, "e", 1));
    RM(FreeString)(NULL, s);
    CHECK(is(s, "abcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcd"));
    RM(FreeString)(NULL, s);
    RM(FreeString)(ctx, STR("freed early"));

    static RedisModuleString *retained, *held;
    if (retained) {
        CHECK(is(retained, "retained") && is(held, "probe.strings"));
        RM(FreeString)(NULL, retained);
        RM(FreeString)(NULL, held);
    }
    RM(RetainString)(ctx, retained = STR("retained"));
    held = RM(HoldString)(NULL, argv[0]);
    return done(ctx);
}

COMMAND(replies) {
    RM(ReplyWithArray)(ctx, REDISMODULE_POSTPONED_LEN);
    RM(ReplyWithCString)(ctx, "c");
    RM(ReplyWithError)(ctx, "ODD one");
    RM(ReplyWithErrorFormat)(ctx, "ODD %d", 2);
    RM(WrongArity)(ctx);
    RM(ReplyWithString)(ctx, argv[0]);
    RM(ReplyWithStringBuffer)(ctx, "a\0b", 3);
    RM(ReplyWithEmptyString)(ctx);
    RM(ReplyWithEmptyArray)(ctx);
    RM(ReplyWithNull)(ctx);
    RM(ReplyWithNullArray)(ctx);
    RM(ReplyWithBool)(ctx, 7);
    RM(ReplyWithDouble)(ctx, 0.1);
    RM(ReplyWithLongDouble)(ctx, 2.5L);
    RM(ReplyWithBigNumber)(ctx, "123", 3);
    RM(ReplyWithVerbatimString)(ctx, "v", 1);
    RM(ReplyWithVerbatimStringType)(ctx, "w", 1, "mkd");
    RM(ReplyWithMap)(ctx, REDISMODULE_POSTPONED_LEN);
    RM(ReplyWithLongLong)(ctx, 1);
    RM(ReplyWithSet)(ctx, REDISMODULE_POSTPONED_LEN);
    RM(ReplyWithLongLong)(ctx, 2);
    RM(ReplySetSetLength)(ctx, 1);
    RM(ReplySetMapLength)(ctx, 1);
    if (RM(ReplyWithAttribute)(ctx, REDISMODULE_POSTPONED_LEN) == REDISMODULE_OK) {
        RM(ReplyWithLongLong)(ctx, 3);
        RM(ReplyWithLongLong)(ctx, 4);
        RM(ReplySetAttributeLength)(ctx, 1);
    }
    RM(ReplyWithLongLong)(ctx, 5);
    RM(ReplySetArrayLength)(ctx, 18);
    return REDISMODULE_OK;
}

COMMAND(calls) {
    RM(AutoMemory)(ctx);
    RedisModuleString *more[] = {STR("x"), STR("y")};
    RedisModuleCallReply *r = RM(Call)(ctx, "RPUSH", "cslbv", "called", STR("s"), -5LL, "b!", (size_t)1, more, (size_t)2);
    CHECK(RM(CallReplyType)(r) == REDISMODULE_REPLY_INTEGER && RM(CallReplyInteger)(r) == 5);
    CHECK(is(RM(CreateStringFromCallReply)(r), "5"));
    RM(FreeCallReply)(r);
    r = RM(Call)(ctx, "LRANGE", "ccc", "called", "0", "2");
    CHECK(wire_is(r, "*3\r\n$1\r\ns\r\n$2\r\n-5\r\n$1\r\nb\r\n") && RM(CallReplyLength)(r) == 3);
    CHECK(RM(CallReplyArrayElement)(r, 3) == NULL && RM(CallReplyInteger)(r) == INT64_MIN);
    size_t length;
    const char *text = RM(CallReplyStringPtr)(RM(CallReplyArrayElement)(r, 1), &length), *format;
    CHECK(length == 2 && memcmp(text, "-5", 2) == 0);
    CHECK(RM(CallReplyType)(RM(Call)(ctx, "GET", "c", "missing")) == REDISMODULE_REPLY_NULL);
    CHECK(RM(CallReplyType)(RM(Call)(ctx, "GET", "c", "called")) == REDISMODULE_REPLY_ERROR);
    CHECK(wire_is(RM(Call)(ctx, "BLPOP", "cc", "missing", "0"), "*-1\r\n"));

    SETS_ERRNO(RM(Call)(ctx, "nonesuch", "") == NULL, ENOENT);
    SETS_ERRNO(RM(Call)(ctx, "GET", "") == NULL, EINVAL);
    SETS_ERRNO(RM(Call)(ctx, "GET", "?") == NULL, EBADF);
    SETS_ERRNO(RM(Call)(ctx, "DEL", "Wc", "called") == NULL, ENOSPC);
    SETS_ERRNO(RM(Call)(ctx, "SAVE", "S") == NULL, ESPIPE);
    SETS_ERRNO(RM(Call)(ctx, "DEL", "Dc", "called") == NULL, 0);
    CHECK(wire_is(RM(Call)(ctx, "GET", "E"), "-ERR wrong number of arguments for 'get' command\r\n"));
    CHECK(wire_is(RM(Call)(ctx, "DEL", "c", "called"), ":1\r\n"));

    RedisModuleCallReply *all = RM(Call)(ctx, "probe.replies", "3"), *key, *value;
#define ITEM(i) RM(CallReplyArrayElement)(all, i)
    CHECK(RM(CallReplyBool)(ITEM(10)) == 1 && RM(CallReplyDouble)(ITEM(11)) == 0.1);
    CHECK(memcmp(RM(CallReplyBigNumber)(ITEM(13), &length), "123", 3) == 0 && length == 3);
    CHECK(*RM(CallReplyVerbatim)(ITEM(15), &length, &format) == 'w' && length == 1 && memcmp(format, "mkd", 3) == 0);
    FAILS(RM(CallReplyMapElement)(ITEM(16), 1, &key, &value));
    OK(RM(CallReplyMapElement)(ITEM(16), 0, &key, &value));
    CHECK(RM(CallReplyType)(value) == REDISMODULE_REPLY_SET && RM(CallReplyInteger)(RM(CallReplySetElement)(value, 0)) == 2);
    RedisModuleCallReply *attribute = RM(CallReplyAttribute)(ITEM(17));
    CHECK(attribute != NULL && RM(CallReplyLength)(attribute) == 1 && RM(CallReplyInteger)(ITEM(17)) == 5);
    // Redis 7.2 refuses every index.
    CHECK(RM(CallReplyAttributeElement)(attribute, 0, &key, &value) == REDISMODULE_ERR || RM(CallReplyInteger)(value) == 4);
    FAILS(RM(ReplyWithCallReply)(ctx, all));
    return RM(ReplyWithCallReply)(ctx, RM(Call)(ctx, "SET", "cc", "called", "1"));
}

// Runs its arguments with the caller's permissions.
COMMAND(as_user) {
    RM(AutoMemory)(ctx);
    const char *name = RM(StringPtrLen)(argv[1], NULL);
    return RM(ReplyWithCallReply)(ctx, RM(Call)(ctx, name, "CEv", argv + 2, (size_t)argc - 2));
}

COMMAND(replicate) {
    RM(AutoMemory)(ctx);
    RM(Call)(ctx, "INCR", "c", "unlogged");
    RM(Call)(ctx, "EVAL", "cl", "redis.call('INCR', 'unlogged')", 0LL);
    RM(Call)(ctx, "INCR", "!c", "logged");
    RM(Call)(ctx, "INCR", "!Ac", "for-replicas");
    OK(RM(Replicate)(ctx, "SET", "cl", "told", 7LL));
    FAILS(RM(Replicate)(ctx, "nonesuch", ""));
    return done(ctx);
}

COMMAND(flags) { return RM(ReplyWithLongLong)(ctx, RM(GetContextFlags)(ctx)); }

COMMAND(identity) {
    CHECK(RM(Milliseconds)() > 1700000000000);
    CHECK(RM(Microseconds)() > 1700000000000000 && RM(GetServerVersion)() >> 8 >= 0x0702 && RM(GetTypeMethodVersion)() == 5);
    CHECK(strcmp(RM(GetCurrentCommandName)(ctx), "probe.identity") == 0 && !RM(AvoidReplicaTraffic)());
    RM(LatencyAddSample)("probing", 20000);
    CHECK(RM(IsModuleNameBusy)("probe") && !RM(IsModuleNameBusy)("nonesuch"));
    FAILS(RM(CreateCommand)(ctx, "probe.late", flags, "", 0, 0, 0));
    RM(Log)(ctx, "warning", "the probe counts to %d", 3);
    return RM(ReplyWithLongLong)(ctx, RM(GetClientId)(ctx));
}

// Its keys are its first and last arguments.
COMMAND(own_keys) {
    if (!RM(IsKeysPositionRequest)(ctx)) return done(ctx);
    RM(KeyAtPos)(ctx, 1);
    RM(KeyAtPosWithFlags)(ctx, argc - 1, REDISMODULE_CMD_KEY_RO | REDISMODULE_CMD_KEY_ACCESS);
    return REDISMODULE_OK;
}

COMMAND(own_channel) {
    if (!RM(IsChannelsPositionRequest)(ctx)) return done(ctx);
    RM(ChannelAtPosWithFlags)(ctx, 1, REDISMODULE_CMD_CHANNEL_PUBLISH);
    return REDISMODULE_OK;
}

static void call_by_name(RedisModuleCtx *ctx, const char *name) {
    void (*function)(RedisModuleCtx *);
    RedisModule_GetApi(name, &function);
    function(ctx);
}

COMMAND(lacking) {
    call_by_name(ctx, RM(StringPtrLen)(argv[1], NULL));
    return done(ctx);
}

COMMAND(assertion) {
    RM(_Assert)("1 == 2", "probe.c", 7);
    return done(ctx);
}
