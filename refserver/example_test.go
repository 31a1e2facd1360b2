package refserver_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/respgauge/respgauge/refserver"
)

// In a test, two lines do, and the server stops when the test ends:
//
//	server := refserver.Test(t)
//	client := redis.NewClient(&redis.Options{Addr: server.Addr()})
func Example() {
	server, err := refserver.Start(refserver.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()
	client := redis.NewClient(&redis.Options{Addr: server.Addr()})
	defer client.Close()

	ctx := context.Background()
	client.Set(ctx, "session", "ada", time.Hour)
	fmt.Println(client.Get(ctx, "session").Result())
	server.Advance(2 * time.Hour)
	fmt.Println(client.Exists(ctx, "session").Result())
	// Output:
	// ada <nil>
	// 0 <nil>
}

// start stands in for refserver.TestWith, since an example has no testing.T.
func start(options refserver.Options) (server *refserver.Server, client *redis.Client, stop func()) {
	server, err := refserver.Start(options)
	if err != nil {
		log.Fatal(err)
	}
	client = redis.NewClient(&redis.Options{Addr: server.Addr(), TLSConfig: server.TLSConfig()})
	return server, client, func() {
		client.Close()
		server.Kill()
	}
}

func ExampleServer_Must() {
	server, client, stop := start(refserver.Options{})
	defer stop()

	server.Must("HSET", "user:1", "name", "Ada", "visits", "41")
	client.HIncrBy(context.Background(), "user:1", "visits", 1)
	fmt.Println(server.Must("HGET", "user:1", "visits").Int())
	fmt.Println(server.Must("HGETALL", "user:1").Map())
	// Output:
	// 42
	// map[name:Ada visits:42]
}

func ExampleServer_SetTime() {
	server, client, stop := start(refserver.Options{})
	defer stop()

	server.SetTime(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC))
	client.Set(context.Background(), "lock", "mine", time.Minute)
	server.Advance(59 * time.Second)
	fmt.Println(server.Must("PTTL", "lock"))
	server.Advance(time.Second)
	fmt.Println(server.Must("DBSIZE"))
	// Output:
	// 1000
	// 0
}

// A client that retries after a lost reply counts twice.
func ExampleServer_Inject() {
	server, client, stop := start(refserver.Options{})
	defer stop()

	server.Record()
	server.Inject(refserver.Fault{Command: "INCR", Times: 1, DropReply: true})
	fmt.Println(client.Incr(context.Background(), "orders").Result())
	fmt.Println(server.Received("INCR"))
	// Output:
	// 2 <nil>
	// [INCR orders INCR orders]
}

func ExampleServer_Restart() {
	server, client, stop := start(refserver.Options{TLS: true})
	defer stop()

	ctx := context.Background()
	client.Set(ctx, "greeting", "hello", 0)
	if err := server.Restart(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(client.Get(ctx, "greeting").Result())
	// Output: hello <nil>
}

func ExampleOptions_seed() {
	server, _, stop := start(refserver.Options{Seed: 1})
	defer stop()

	server.Must("MSET", "a", "1", "b", "2", "c", "3", "d", "4", "e", "5", "f", "6")
	fmt.Println(server.Must("KEYS", "*"))
	// Output: [c d f b a e]
}
