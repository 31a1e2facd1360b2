package geo

import (
	"fmt"
	"strconv"
	"strings"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// search is a way to ask for the members around origin, with "?" for the radius and its unit.
type search string

func (s search) within(radius string) string { return strings.ReplaceAll(string(s), "?", radius) }

const everyone = "origin north east west south"

var _ = Describe("GEORADIUS", func() {
	aroundPosition("GEORADIUS $key ? 10 km")
	returnsAround("GEORADIUS $key 0 0 ?")
	storesAround("GEORADIUS $key 0 0 ?")
})

var _ = Describe("GEORADIUS_RO", func() {
	aroundPosition("GEORADIUS_RO $key ? 10 km")
	returnsAround("GEORADIUS_RO $key 0 0 ?")
	onlyReads("GEORADIUS_RO $key 0 0 ?")
})

var _ = Describe("GEORADIUSBYMEMBER", func() {
	aroundMember("GEORADIUSBYMEMBER $key ? 10 km")
	returnsAround("GEORADIUSBYMEMBER $key origin ?")
	storesAround("GEORADIUSBYMEMBER $key origin ?")
})

var _ = Describe("GEORADIUSBYMEMBER_RO", func() {
	aroundMember("GEORADIUSBYMEMBER_RO $key ? 10 km")
	returnsAround("GEORADIUSBYMEMBER_RO $key origin ?")
	onlyReads("GEORADIUSBYMEMBER_RO $key origin ?")
})

// aroundPosition takes a search of 10 km with "?" for the position.
func aroundPosition(line search) {
	Refuses("a position off the map", compass, beBadPosition(), line.within("181 0"), line.within("0 86"))
	Refuses("a coordinate that is no number", compass, BeNotFloat(), line.within("x 0"), line.within("0 x"))
	Runs("searches around a longitude and a latitude", compass, Gets(line.within("2 0"), BeWords("east")),
		Gets(line.within("0 2"), BeEmptyArray()))
	Runs("searches across the 180th meridian", Nothing,
		Given("GEOADD $key -179.99 70 beyond"),
		Gets(line.within("179.99 70"), BeWords("beyond")))
}

// aroundMember takes a search of 10 km with "?" for the member.
func aroundMember(line search) {
	Refuses("a missing member", compass,
		BeError("ERR could not decode requested zset member").On(Valkey91, BeError("ERR member x does not exist")), line.within("x"))
	Runs("searches around a member, and finds it too", compass, Gets(line.within("east"), BeWords("east")))
}

func refusesBadSearches(line search) {
	wide := line.within("500 km")
	RefusesOtherTypes(compass, wide)
	Refuses("a negative radius", compass, BeError("ERR radius cannot be negative"), line.within("-1 km"))
	Refuses("a radius that is no number", compass, BeError("ERR need numeric radius"), line.within("far km"))
	Refuses("an unknown unit", compass, beBadUnit(), line.within("1 yd"))
	Refuses("a COUNT below 1", compass, BeError("ERR COUNT must be > 0"), wide+" COUNT 0", wide+" COUNT -1")
	Refuses("a COUNT that is no integer", compass, BeNotInteger(), wide+" COUNT x")
	Refuses("ANY without COUNT", compass, BeError("ERR the ANY argument requires COUNT argument"), wide+" ANY")
	Refuses("unknown and incomplete options", compass, BeSyntaxError(), wide+" NEAREST", wide+" COUNT")
}

func returnsAround(line search) {
	wide := line.within("500 km")
	refusesBadSearches(line)

	Runs("returns the members within the radius", compass,
		Gets(line.within("222 km"), BeBulksInAnyOrder("origin", "north")),
		Gets(line.within("222.5 km"), BeBulksInAnyOrder("origin", "north", "east")))
	Runs("orders by distance with ASC and DESC", compass,
		Gets(wide+" ASC", BeWords(everyone)),
		Gets(wide+" DESC", BeWords("south west east north origin")))
	Runs("keeps the nearest COUNT, or the farthest with DESC", compass,
		Gets(wide+" COUNT 3", BeWords("origin north east")),
		Gets(wide+" count 2 desc", BeWords("south west")),
		Gets(wide+" COUNT 9", BeWords(everyone)))
	Runs("keeps any COUNT with ANY", compass,
		Gets(line.within("250 km")+" COUNT 2 ANY", BeArrayOf(2, BeBulkMatching("^(origin|north|east)$"))),
		Gets(wide+" COUNT 9 ANY ASC", BeWords(everyone)))

	for _, in := range degree {
		It("measures in "+in.unit, func(c *Client, key string) {
			c.Fill(compass, key)
			length, _ := strconv.ParseFloat(in.distance, 64)
			radius := fmt.Sprintf("%.1f %s", 1.5*length, unit(c, in.unit))
			Expect(c.Line(line.within(radius) + " DESC COUNT 1 WITHDIST")).To(BeArray(BeArray(BeBulk("north"), BeBulkNear(length, length/1e5))))
		})
	}
}

func onlyReads(line search) {
	Typical(compass, line.within("150 km")+" ASC", BeWords("origin north"))
	Refuses("to store", compass, BeSyntaxError(), Each(line.within("500 km")+" ? $key", "STORE", "STOREDIST")...)
}

func storesAround(line search) {
	near := line.within("150 km")
	Typical(compass, near+" STORE $dest", BeInt(2))
	storesTwo(near + " STORE $dest")
	storesMembers(line.within("500 km")+" STORE $dest", line.within("500 km")+" STOREDIST $dest")
}

// storesTwo declares what a search that finds two members does to $dest.
func storesTwo(line string) {
	ReplacesDestination(compass, line, BeInt(2), "zset")
	Runs("removes the destination if the result is empty", Nothing,
		Given("SET $dest old"),
		Gets(line, BeInt(0).Before("redis 6.2.6", BeEmptyArray())),
		Gets("EXISTS $dest", BeInt(0).Before("redis 6.2.6", BeInt(1))))
}

// storesMembers takes two searches that store all of compass at $dest, with positions and with distances.
func storesMembers(positions, distances string) {
	Refuses("to store with WITHDIST, WITHHASH or WITHCOORD", compass, BeErrorMatching("ERR", "is not compatible with WITHDIST"),
		Each(positions+" ?", "WITHDIST", "WITHHASH", "WITHCOORD")...)
	Runs("stores members with their positions", compass,
		Gets(positions, BeInt(5)),
		Gets("GEOPOS $dest west north", BeArray(bePosition(-3, 0), bePosition(0, 1))))
	Runs("stores distances for scores with STOREDIST", compass,
		Gets(distances, BeInt(5)),
		Gets("ZRANGE $dest 0 -1", BeWords(everyone)),
		Gets("ZSCORE $dest east", BeDoubleNear(222.453, 0.001)))
	Runs("stores the nearest COUNT, or the farthest with DESC", compass,
		Gets(distances+" DESC ASC COUNT 2", BeInt(2)),
		Gets("ZRANGE $dest 0 -1", BeWords("origin north")),
		Gets(distances+" DESC COUNT 2", BeInt(2)),
		Gets("ZRANGE $dest 0 -1", BeWords("west south")),
		Gets(distances+" COUNT 3 ANY", BeInt(3)))
}
