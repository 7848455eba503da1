//! The six machines that are written in Rust.

use fsm_runtime::fuzzy::{and, falling, rising};
use fsm_runtime::state_machine;

use super::{Monster, SIGHT, World};

state_machine! {
    /// Attacks while it sees the player. A sub-machine decides how.
    pub machine Deterministic(monster: &mut Monster, world: &World) {
        State Spawn {
            OnUpdate { monster.wander(world); }
            transition Attacking if monster.sees_player(world);
        }
        State Attacking {
            machine Attack(monster, world);
            OnEnter { monster.roar(); }
            transition Waiting if !monster.sees_player(world);
        }
        State Waiting {
            OnUpdate { monster.look_around(world); }
            transition Attacking if monster.sees_player(world);
        }
    }

    /// Strikes from close by and casts from afar.
    pub machine Attack(monster: &mut Monster, world: &World) {
        State PhysicalAttack {
            OnUpdate { monster.strike(world); }
            transition MagicAttack if !monster.reaches_player(world);
        }
        State MagicAttack {
            OnUpdate { monster.cast(world); }
            transition PhysicalAttack if monster.reaches_player(world);
        }
    }

    /// Picks one of two attacks.
    pub machine Probabilistic(monster: &mut Monster, world: &World) {
        State Spawn {
            OnUpdate { monster.wander(world); }
            transition choose { Attacking: 1, Attacking2: 1 } if monster.sees_player(world) do { monster.roar(); };
        }
        State Attacking {
            OnUpdate { monster.chase(world); }
            transition Waiting if !monster.sees_player(world);
        }
        State Attacking2 {
            OnUpdate { monster.circle(world); }
            transition Waiting if !monster.sees_player(world);
        }
        State Waiting {
            OnUpdate { monster.look_around(world); }
            transition choose { Attacking: 1, Attacking2: 1 } if monster.sees_player(world) do { monster.roar(); };
        }
    }

    /// Slow to start attacking, and slow to stop.
    pub machine Inertial(monster: &mut Monster, world: &World) {
        State Spawn {
            latency 2s;
            OnUpdate { monster.wander(world); }
            transition Attacking if monster.sees_player(world);
        }
        State Attacking {
            latency 1.5s;
            OnEnter { monster.roar(); }
            OnUpdate { monster.chase(world); }
            transition Waiting if !monster.sees_player(world);
        }
        State Waiting {
            latency 1s;
            OnUpdate { monster.look_around(world); }
            transition Attacking if monster.sees_player(world);
        }
    }

    /// Stops to rest when its energy runs out, then goes back to what it was doing.
    pub machine Stacked(monster: &mut Monster, world: &World) {
        stack;
        transition push Stopped if monster.is_exhausted;

        State Spawn {
            OnUpdate { monster.wander(world); }
            transition Attacking if monster.sees_player(world);
        }
        State Attacking {
            OnEnter { monster.roar(); }
            OnUpdate { monster.chase(world); }
            transition Waiting if !monster.sees_player(world);
        }
        State Waiting {
            OnUpdate { monster.look_around(world); }
            transition Attacking if monster.sees_player(world);
        }
        State Stopped {
            priority 1;
            OnUpdate { monster.recover(world); }
            transition pop if !monster.is_exhausted;
        }
    }

    /// Changes colour or shape, while it moves or jumps. It ignores the player.
    pub machine Concurrent(monster: &mut Monster, world: &World) {
        concurrent max 2;

        State Color {
            credits 1;
            OnUpdate { monster.change_color(world); }
            OnExit { monster.tint = 0.0; }
            transition Shape if monster.fancies_shape(world);
        }
        State Movement {
            credits 1;
            OnUpdate { monster.wander(world); }
            transition Jump if monster.fancies_jump(world);
        }
        State Shape {
            OnUpdate { monster.change_shape(world); }
            OnExit { monster.morph = 0.0; }
            transition Color if !monster.fancies_shape(world);
        }
        State Jump {
            OnUpdate { monster.bounce(world); }
            OnExit { monster.flight = 0.0; }
            transition Movement if !monster.fancies_jump(world);
        }
    }

    /// The nearer the player, the likelier an attack; the less energy, the likelier flight and rest.
    pub machine Fuzzy(monster: &mut Monster, world: &World) {
        fuzzy every (monster.reaction_time());

        State Roaming {
            OnUpdate { monster.wander(world); }
            transition Attacking by 0.6 * threat(monster, world);
            transition Resting by 0.4 * weariness(monster);
        }
        State Attacking {
            OnUpdate { monster.chase(world); }
            transition Fleeing by 0.7 * and(weariness(monster), threat(monster, world));
            transition Roaming by 0.4 * (1.0 - threat(monster, world));
        }
        State Fleeing {
            OnUpdate { monster.flee(world); }
            transition Resting by 0.6 * (1.0 - threat(monster, world));
        }
        State Resting {
            OnUpdate { monster.recover(world); }
            transition Roaming by 0.6 * rising(monster.energy, 55.0, 100.0);
        }
    }
}

fn threat(monster: &Monster, world: &World) -> f32 {
    falling(monster.distance(world), 0.3 * SIGHT, 1.3 * SIGHT)
}

fn weariness(monster: &Monster) -> f32 {
    falling(monster.energy, 15.0, 55.0)
}
