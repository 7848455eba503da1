//! The compiler's own errors point at the user's code.

use fsm_runtime::state_machine;

struct Npc {
    health: f32,
}

state_machine! {
    machine Guard(npc: &mut Npc) {
        events { Noise(f32), Die }
        State Idle {
            let steps: u32 = 0.5;
            OnUpdate { npc.health = "full"; }
            OnEnter { npc.helth = 1.0; }
            OnExit { fsm.raise(Noise("loud")); }
            transition Chase("orc") on Die;
            transition Idle on Noise(volume) if volume;
            transition Idle when npc.health;
            transition Idle after (npc.health);
            transition Idle chance (true);
            transition choose { Idle: "often" };
        }
        State Chase(target: u32) {}
    }
}

fn main() {}
