//! The five demo machines, compiled from their files and written inline. Both give the same actions.

use fsm_runtime::state_machine;

state_machine! {
    pub machine ClassicFile from "../examples/machines/classic.xml";
    pub machine LuckyFile from "../examples/machines/probabilistic.xml";
    pub machine InertialFile from "../examples/machines/inertial.xml";
    pub machine StackFile from "../examples/machines/stack.xml";
    pub machine ConcurrentFile from "../examples/machines/concurrent.xml";
}

pub mod classic {
    use super::ClassicFileAction::{self as Action, *};
    use super::ClassicFileEvent as Event;

    // Which level gives its action depends on which one takes the event, so no tick can give it.
    fsm_runtime::state_machine! {
        pub machine Inline(out: &mut Vec<Action>) {
            events Event;
            State Spawn {
                OnEnter { out.push(Appear); }
                transition Attacking on EventAttack;
                transition stay on _ do { out.push(Wander); };
            }
            State Attacking {
                OnEnter { out.push(Roar); }
                OnExit { out.push(CalmDown); }
                transition Waiting on EventWait do { out.push(GiveUp); };
                transition stay on _ do { out.push(Chase); };
                State Physical {
                    OnEnter { out.push(RaiseFists); out.push(Strike); }
                    OnExit { out.push(LowerFists); }
                    transition stay on EventNear do { out.push(Strike); };
                    transition Magic on EventFar;
                }
                State Magic {
                    OnEnter { out.push(Cast); }
                    transition stay on EventFar do { out.push(Cast); };
                    transition Physical on EventNear do { out.push(Lunge); };
                }
            }
            State Waiting {
                OnEnter { out.push(LookAround); }
                transition Attacking on EventAttack;
                transition stay on _ do { out.push(LookAround); };
            }
        }
    }
}

pub mod lucky {
    use super::LuckyFileAction::{self as Action, *};
    use super::LuckyFileEvent as Event;

    fsm_runtime::state_machine! {
        pub machine Inline(out: &mut Vec<Action>) {
            events Event;
            State Spawn {
                OnEnter { out.push(Appear); }
                OnUpdate { out.push(Wander); }
                transition Chasing on EventAttack chance 50%;
                transition Circling on EventAttack;
            }
            State Chasing {
                OnEnter { out.push(Roar); }
                OnUpdate { out.push(Chase); }
                OnExit { out.push(CalmDown); }
                transition Waiting on EventWait do { out.push(GiveUp); };
            }
            State Circling {
                OnEnter { out.push(Hiss); }
                OnUpdate { out.push(Circle); }
                OnExit { out.push(CalmDown); }
                transition Waiting on EventWait do { out.push(GiveUp); };
            }
            State Waiting {
                OnUpdate { out.push(LookAround); }
                transition Chasing on EventAttack chance 50%;
                transition Circling on EventAttack;
            }
        }
    }
}

pub mod inertial {
    use super::InertialFileAction::{self as Action, *};
    use super::InertialFileEvent as Event;

    // Each latency is one cycle longer than the file's, because here a cycle's time passes after its event.
    fsm_runtime::state_machine! {
        pub machine Inline(out: &mut Vec<Action>) {
            events Event;
            State Spawn {
                latency 2500ms;
                OnEnter { out.push(Appear); }
                transition stay on EventWait;
                transition Attacking on EventAttack;
            }
            State Attacking {
                latency 2s;
                OnEnter { out.push(Roar); }
                OnExit { out.push(CalmDown); }
                transition stay on EventAttack;
                transition Waiting on EventWait do { out.push(GiveUp); };
            }
            State Waiting {
                latency 1500ms;
                transition Attacking on EventAttack;
                transition stay on EventWait;
            }
        }
    }

    /// `OnUpdate` would come before the end of a wait, and a file's state action comes after it.
    pub fn act(machine: &Inline, out: &mut Vec<Action>) {
        out.push(match machine.state() {
            InlineState::Spawn => Wander,
            InlineState::Attacking => Chase,
            InlineState::Waiting => LookAround,
        });
    }
}

pub mod stack {
    use super::StackFileAction::{self as Action, *};
    use super::StackFileEvent as Event;

    fsm_runtime::state_machine! {
        pub machine Inline(out: &mut Vec<Action>) {
            events Event;
            stack;
            State Spawn {
                OnEnter { out.push(Appear); }
                OnResume { out.push(Appear); }
                OnUpdate { out.push(Wander); }
                transition Attacking on EventAttack;
                transition push Stopped on EventStop do { out.push(Sigh); };
            }
            State Attacking {
                OnEnter { out.push(Roar); }
                OnResume { out.push(Roar); }
                OnUpdate { out.push(Chase); }
                OnPause { out.push(CalmDown); }
                OnExit { out.push(CalmDown); }
                transition Waiting on EventWait do { out.push(GiveUp); };
                transition push Stopped on EventStop do { out.push(Sigh); };
            }
            State Waiting {
                OnUpdate { out.push(LookAround); }
                transition Attacking on EventAttack;
                transition push Stopped on EventStop do { out.push(Sigh); };
            }
            State Stopped {
                priority 1;
                OnEnter { out.push(SitDown); }
                OnUpdate { out.push(Recover); }
                OnExit { out.push(StandUp); }
                transition stay on EventStop;
                transition pop on _;
            }
        }
    }
}

pub mod concurrent {
    use super::ConcurrentFileAction::{self as Action, *};
    use super::ConcurrentFileEvent as Event;

    fsm_runtime::state_machine! {
        pub machine Inline(out: &mut Vec<Action>) {
            events Event;
            concurrent max 2;
            State Color {
                credits 1;
                OnUpdate { out.push(ChangeColor); }
                OnExit { out.push(ResetColor); }
                transition stay on EventColor;
                transition Shape on EventShape;
            }
            State Movement {
                credits 1;
                OnUpdate { out.push(Wander); }
                transition stay on EventMovement;
                transition Jump on EventJump;
            }
            State Shape {
                OnUpdate { out.push(ChangeShape); }
                OnExit { out.push(ResetShape); }
                transition Color on EventColor;
                transition stay on EventShape;
            }
            State Jump {
                OnEnter { out.push(TakeOff); }
                OnUpdate { out.push(Bounce); }
                OnExit { out.push(Land); }
                transition Movement on EventMovement;
                transition stay on EventJump;
            }
        }
    }
}
