<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="3" failures="1" errors="1">
  <testsuite name="files" tests="3" failures="1" errors="1" skipped="0">
    <testcase classname="dump.rdb" name="is valid" time="0.000">
      <system-out>RDB 11, 41,000 bytes, written by Redis 7.2. Loads in redis-7.2.&#xA;note: temp-1.rdb: no server loads it</system-out>
    </testcase>
    <testcase classname="a.aof" name="is valid" time="0.000">
      <failure message="damaged, 90 commands; a valid RDB with 5 keys lies beside it">damage: a.aof, offset 1,024: 512 zero bytes&#xA;  command:      SET&#xA;  key:          user:1&#xA;  likely cause: zeroed page&#xA;  bytes:        00 00&#xA;# keeps 20 commands&#xA;respgauge repair a.aof --out fixed --keep prefix</failure>
    </testcase>
    <testcase classname="notes.bin" name="is valid" time="0.000">
      <error message="unsupported, not examined: neither an RDB nor an AOF">unsupported: notes.bin, offset 0: neither an RDB nor an AOF</error>
    </testcase>
  </testsuite>
</testsuites>
