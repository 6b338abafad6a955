// Watermill publishes one payload to PostgreSQL through watermill-sql, over and over, and prints how many times a second.
// It is a module of its own, so that the peer stays out of Docket's dependencies.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"sync/atomic"
	"time"

	"github.com/ThreeDotsLabs/watermill"
	"github.com/ThreeDotsLabs/watermill-sql/v4/pkg/sql"
	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"
)

var (
	database = flag.String("db", "", "the database's URL")
	payload  = flag.String("payload", "{}", "the JSON to publish")
	callers  = flag.Int("callers", 1, "how many publish at once, each on a connection of its own")
	length   = flag.Duration("time", time.Second, "for how long")
)

func main() {
	flag.Parse()
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	config, err := pgxpool.ParseConfig(*database)
	if err != nil {
		return err
	}
	config.MaxConns = int32(*callers)
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return err
	}
	defer pool.Close()
	publisher, err := sql.NewPublisher(sql.BeginnerFromPgx(pool), sql.PublisherConfig{SchemaAdapter: sql.DefaultPostgreSQLSchema{}, AutoInitializeSchema: true}, nil)
	if err != nil {
		return err
	}
	if _, err := publish(publisher, time.Second); err != nil { // opens the connections
		return err
	}
	rate, err := publish(publisher, *length)
	fmt.Println(rate)
	return err
}

func publish(to message.Publisher, length time.Duration) (perSecond float64, err error) {
	var (
		published atomic.Int64
		group     errgroup.Group
	)
	began := time.Now()
	for range *callers {
		group.Go(func() error {
			for ; time.Since(began) < length; published.Add(1) {
				if err := to.Publish("events", message.NewMessage(watermill.NewUUID(), []byte(*payload))); err != nil {
					return err
				}
			}
			return nil
		})
	}
	err = group.Wait()
	return float64(published.Load()) / time.Since(began).Seconds(), err
}
