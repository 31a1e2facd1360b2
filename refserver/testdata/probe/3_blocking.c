static RedisModuleBlockedClient *parked;
static long long data_freed, disconnections;

static void free_data(RedisModuleCtx *ctx, void *data) {
    RM(Free)(data);
    data_freed += RM(BlockedClientDisconnected)(ctx) ? 100 : 1;
}

static void on_disconnect(RedisModuleCtx *ctx, RedisModuleBlockedClient *blocked) {
    CHECK(blocked == parked);
    disconnections++;
}

COMMAND(on_reply) {
    CHECK(RM(IsBlockedReplyRequest)(ctx) && !RM(IsBlockedTimeoutRequest)(ctx) && RM(GetBlockedClientHandle)(ctx) == parked);
    return RM(ReplyWithLongLong)(ctx, *(long long *)RM(GetBlockedClientPrivateData)(ctx));
}

COMMAND(on_timeout) {
    CHECK(RM(IsBlockedTimeoutRequest)(ctx) && argc >= 2);
    return RM(ReplyWithSimpleString)(ctx, "late");
}

// Blocks for so many milliseconds, or until PROBE.RELEASE.
COMMAND(park) {
    long long timeout;
    OK(RM(StringToLongLong)(argv[1], &timeout));
    parked = RM(BlockClient)(ctx, on_reply, on_timeout, free_data, timeout);
    RM(SetDisconnectCallback)(parked, on_disconnect);
    return REDISMODULE_OK;
}

COMMAND(release) {
    RM(BlockClientSetPrivateData)(parked, box_of(42));
    OK(RM(UnblockClient)(parked, RM(BlockClientGetPrivateData)(parked)));
    return done(ctx);
}

COMMAND(abort_block) {
    OK(RM(AbortBlock)(RM(BlockClient)(ctx, on_reply, on_timeout, NULL, 0)));
    return RM(ReplyWithSimpleString)(ctx, "aborted");
}

COMMAND(block_counts) {
    RM(ReplyWithArray)(ctx, 2);
    RM(ReplyWithLongLong)(ctx, data_freed);
    return RM(ReplyWithLongLong)(ctx, disconnections);
}

// Adds 2 to a counter, in steps that only the lock makes safe.
static void *count_in_thread(void *blocked) {
    OK(RM(BlockedClientMeasureTimeStart)(blocked));
    RedisModuleCtx *ctx = RM(GetThreadSafeContext)(blocked), *unbound = RM(GetThreadSafeContext)(NULL);
    RM(AutoMemory)(ctx);
    RM(ThreadSafeContextLock)(unbound);
    FAILS(RM(ThreadSafeContextTryLock)(ctx));
    long long n = RM(CallReplyInteger)(RM(Call)(ctx, "INCR", "!c", "counter"));
    usleep(100);
    RM(Call)(ctx, "SET", "!cl", "counter", n + 1);
    RM(FreeThreadSafeContext)(RM(GetDetachedThreadSafeContext)(ctx));
    RM(ThreadSafeContextUnlock)(unbound);
    RM(ReplyWithLongLong)(ctx, n + 1);
    while (RM(ThreadSafeContextTryLock)(unbound) != REDISMODULE_OK) usleep(100);
    RM(FreeThreadSafeContext)(ctx);
    RM(ThreadSafeContextUnlock)(unbound);
    RM(FreeThreadSafeContext)(unbound);
    OK(RM(BlockedClientMeasureTimeEnd)(blocked));
    RM(UnblockClient)(blocked, NULL);
    return NULL;
}

COMMAND(thread) {
    pthread_t id;
    CHECK(pthread_create(&id, NULL, count_in_thread, RM(BlockClient)(ctx, NULL, NULL, NULL, 0)) == 0);
    pthread_detach(id);
    return REDISMODULE_OK;
}

// Declines a key that is a string of one byte.
COMMAND(on_ready) {
    RM(AutoMemory)(ctx);
    RedisModuleString *name = RM(GetBlockedClientReadyKey)(ctx);
    if (RM(ValueLength)(RM(OpenKey)(ctx, name, REDISMODULE_READ)) == 1) return REDISMODULE_ERR;
    return RM(ReplyWithString)(ctx, name);
}

COMMAND(await) {
    parked = RM(BlockClientOnKeys)(ctx, on_ready, on_timeout, free_data, 0, argv + 1, argc - 1, box_of(0));
    return REDISMODULE_OK;
}

COMMAND(await_deletion) {
    RM(BlockClientOnKeysWithFlags)(ctx, on_ready, on_timeout, NULL, 0, argv + 1, argc - 1, NULL, 1);
    return REDISMODULE_OK;
}

COMMAND(cancel) {
    OK(RM(UnblockClient)(parked, NULL));
    return done(ctx);
}

COMMAND(signal_key) {
    RM(SignalKeyAsReady)(ctx, argv[1]);
    return done(ctx);
}
