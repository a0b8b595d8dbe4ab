package main

import (
	"math/rand/v2"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/experiments/ratings"
	"github.com/cbirlab/cbirlab/experiments/study"
)

// camps is a generator of two camps of users, one of which likes what the other dislikes.
var camps = study.NewGenerator("camps", "two camps of opposite tastes", campsKeys{members: 20, discord: 0.5}, (*campsKeys).declare, makeCamps)

type campsKeys struct {
	members int
	discord float64
}

func (k *campsKeys) declare() []study.Key {
	return []study.Key{
		study.Int(&k.members, "members", 1, 10_000, "users in each camp"),
		study.Float(&k.discord, "discord", 0, 0.8, "the most by which the camps differ on an item").Labelled("Discord"),
	}
}

func makeCamps(rng *rand.Rand, k campsKeys) (*ratings.Data, error) {
	const items = 40
	d := &ratings.Data{Complete: algos.NewMatrix(2*k.members, items), Labels: make([]int, 2*k.members)}
	for item := range items {
		lean := k.discord * (rng.Float64() - 0.5)
		for user := range d.Labels {
			camp := user / k.members
			d.Labels[user] = camp
			d.Complete.Row(user)[item] = float32(0.5 + lean*float64(2*camp-1) + 0.2*(rng.Float64()-0.5))
		}
	}
	return d, nil
}
