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
