//! A guard whose states are on a stack, so that the root's cursor does not tell them apart.

use fsm_runtime::state_machine;

use crate::guard::{DT, Deed, Guard, Npc, Polled};

state_machine! {
    pub machine Stacked(npc: &mut Npc) {
        stack;
        State Idle { transition push Chase if npc.enemy_dist <= 100.0; }
        State Chase {
            OnUpdate { npc.act(Deed::Run); }
            transition push Rest if npc.health <= 25.0;
            transition push Attack if npc.enemy_dist <= 30.0;
            transition pop if npc.enemy_dist > 100.0;
        }
        State Attack {
            State Punch { OnUpdate { npc.act(Deed::Punch); } transition Kick if npc.enemy_dist > 15.0; }
            State Kick { OnUpdate { npc.act(Deed::Kick); } transition Punch if npc.enemy_dist <= 15.0; }
            transition pop if npc.enemy_dist > 30.0;
        }
        State Rest { OnUpdate { npc.act(Deed::Heal); } transition pop if npc.health >= 100.0; }
    }
}

impl Polled for Stacked {
    const NAME: &'static str = Guard::NAME;

    #[inline(always)]
    fn tick(&mut self, npc: &mut Npc) {
        self.process(DT, npc).unwrap();
    }
}
