//! An event must be written in the shape that it is declared in.

use fsm_runtime::state_machine;

enum Event {
    Hit { damage: u32 },
    Noise(f32),
    Echo(f32),
    Die,
}

state_machine! {
    machine Declared {
        events { Hit { damage: u32 }, Noise(f32), Step(i8, i8), Die }
        State Idle {
            transition Idle on Hit(damage);
            transition Idle on Noise { volume };
            transition Idle on Step { x, y };
            OnEvent(Die(cause)) {}
            OnEnter { fsm.raise(Noise); }
            OnUpdate { fsm.raise(Hit(3)); }
            OnExit { fsm.raise(Die()); }
        }
    }

    machine Miscounted {
        events { Hit { damage: u32 }, Step(i8, i8) }
        State Idle {
            transition Idle on Hit { damge: _ };
            transition Idle on Step(_);
        }
    }

    machine Shared {
        events Event;
        State Idle {
            transition Idle on Hit(_) do {};
            transition Idle on Noise { volume: _ };
            OnEvent(Die(_)) {}
            OnEnter { fsm.raise(Noise); }
            OnExit { fsm.raise(Echo); }
        }
    }
}

fn main() {}
