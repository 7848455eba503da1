fsm_runtime::state_machine! {
    machine Boss(hp: i32) {
        transition Enraged when hp < 50;
        transition Dead when hp <= 0;

        State Calm {
            transition Enraged if 80 >= hp;
            transition Dead if hp == 0 && fsm.is_in(Calm);
        }
        State Enraged {}
        State Dead {}
    }
}

fn main() {}
