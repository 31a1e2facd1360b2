static void create_family(RedisModuleCtx *ctx) {
    OK(RM(CreateCommand)(ctx, "probe.family", NULL, "", 0, 0, 0));
    RedisModuleCommand *family = RM(GetCommand)(ctx, "probe.family");
    OK(RM(CreateSubcommand)(family, "child", own_keys, "readonly", 0, 0, 0));
    FAILS(RM(CreateSubcommand)(family, "child", own_keys, "", 0, 0, 0));
    RedisModuleCommand *child = RM(GetCommand)(ctx, "probe.family|child");
    OK(RM(SetCommandACLCategories)(child, "read geo"));
    FAILS(RM(SetCommandACLCategories)(child, "nonesuch"));
    static const RedisModuleCommandInfoVersion version = {.version = 1, .sizeof_keyspec = sizeof(RedisModuleCommandKeySpec)};
    RedisModuleCommandKeySpec specs[] = {
        {.flags = REDISMODULE_CMD_KEY_RO, .begin_search_type = REDISMODULE_KSPEC_BS_INDEX, .bs.index.pos = 2,
         .find_keys_type = REDISMODULE_KSPEC_FK_KEYNUM, .fk.keynum = {0, 1, 1}},
        {.flags = REDISMODULE_CMD_KEY_RW, .begin_search_type = REDISMODULE_KSPEC_BS_KEYWORD, .bs.keyword = {"TO", 2}},
        {0},
    };
    OK(RM(SetCommandInfo)(child, &(RedisModuleCommandInfo){.version = &version, .arity = -4, .key_specs = specs}));
}

static void create_type(RedisModuleCtx *ctx) {
    RedisModuleTypeMethods methods = {
        .version = 5, .rdb_load = box_load, .rdb_save = box_save, .aof_rewrite = box_rewrite, .digest = box_digest,
        .free = box_free, .mem_usage2 = box_usage, .unlink2 = box_unlink, .copy2 = box_copy, .aux_load = box_load_aux,
        .aux_save2 = box_save_aux, .aux_save_triggers = REDISMODULE_AUX_BEFORE_RDB | REDISMODULE_AUX_AFTER_RDB,
    };
    CHECK(RM(CreateDataType)(ctx, "too-short", 1024, &methods) == NULL);
    CHECK(RM(CreateDataType)(ctx, "short", 0, &methods) == NULL);
    CHECK(RM(CreateDataType)(ctx, "probe.box", 0, &methods) == NULL);
    CHECK((box_type = RM(CreateDataType)(ctx, "probe-box", 1023, &methods)) != NULL);
}

int RedisModule_OnLoad(RedisModuleCtx *ctx, RedisModuleString **argv, int argc) {
    if (RedisModule_Init(ctx, "probe", 1, REDISMODULE_APIVER_1) != REDISMODULE_OK) return REDISMODULE_ERR;
    RM(SetModuleAttribs)(ctx, "too-late", 2, REDISMODULE_APIVER_1);
    RM(SetModuleOptions)(ctx, 0);
#define ADD(name) OK(RM(CreateCommand)(ctx, "probe." #name, name, "", 0, 0, 0))
    ADD(list_failures), ADD(list_uncalled), ADD(memory), ADD(hoard), ADD(strings), ADD(replies), ADD(calls), ADD(as_user);
    ADD(replicate), ADD(flags), ADD(identity), ADD(lacking), ADD(assertion), ADD(keys), ADD(touch), ADD(lists);
    ADD(hashes), ADD(zsets), ADD(box), ADD(box_counts), ADD(park), ADD(release), ADD(abort_block), ADD(block_counts);
    ADD(thread), ADD(await), ADD(await_deletion), ADD(cancel), ADD(signal_key), ADD(streams), ADD(box_as_string);
    OK(RM(CreateCommand)(ctx, "probe.own_channel", own_channel, "getchannels-api", 0, 0, 0));
    OK(RM(CreateCommand)(ctx, "PROBE.OWN_KEYS", own_keys, "getkeys-api", 0, 0, 0));
    FAILS(RM(CreateCommand)(ctx, "GET", flags, "", 0, 0, 0));
    FAILS(RM(CreateCommand)(ctx, "probe.flags", flags, "", 0, 0, 0));
    FAILS(RM(CreateCommand)(ctx, "probe.odd", flags, "nonesuch", 0, 0, 0));
    create_family(ctx);
    create_type(ctx);
    if (argc == 1) call_by_name(ctx, RM(StringPtrLen)(argv[0], NULL));
    return REDISMODULE_OK;
}
