//! Each fault gives one error, at the offending token. `tests/ui` in the workspace pins the full wording.

use crate::{machine, parse, tokens, valid};

/// Each row is a source with a `^` before each offending token, then ` => `, then part of each message, joined by ` & `.
fn assert_faults(wrap: fn(&str) -> String, table: &str) {
    let mut failures = Vec::new();
    for row in table.lines().map(str::trim).filter(|row| !row.is_empty()) {
        let (marked, parts) = row.rsplit_once(" => ").expect(row);
        let marked = wrap(marked).replace('¶', "\n");
        let offsets = marked.match_indices('^').enumerate().map(|(earlier, (offset, _))| offset - earlier);
        let source = marked.replace('^', "");
        let errors = parse(tokens(&source)).errors;
        let found: Vec<_> = errors.iter().map(|error| (error.span().byte_range().start, error.to_string())).collect();
        let expected: Vec<_> = offsets.zip(parts.split(" & ")).collect();
        let is_match = |(found, expected): (&(usize, String), &(usize, &str))| {
            found.0 == expected.0 && found.1.contains(expected.1)
        };
        if found.len() != expected.len() || !found.iter().zip(&expected).all(is_match) {
            let found: Vec<_> =
                found.iter().map(|(at, message)| format!("  at {:.12}: {message}", &source[*at..])).collect();
            failures.push(format!("{row}\n{}", found.join("\n")));
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

fn in_machine(table: &str) {
    assert_faults(machine, table);
}

/// The row stands in the state `A`, and is all that leads to `Chase`.
fn in_state(table: &str) {
    let wrap =
        |row: &str| machine(&format!("events {{ Die, Hit(u8) }} defer _; State A {{ {row} ¶}} State Chase {{}}"));
    assert_faults(wrap, table);
}

#[test]
fn names() {
    in_machine(
        "State A { transition ^Chsae; } State Chase {} State ^Lost {} => did you mean `Chase` & nothing leads
        State A { transition ^Pursue; } State Chase {} => unknown state `Pursue`
        events { Noise, ^Die } State A { transition A on ^Nosie; } => no state handles & did you mean `Noise`
        State A { transition A on ^Die; transition A on Hit; } => has no events
        State A { transition A on ^Done; } => did you mean `done`
        State A { transition ^stya; } => did you mean `stay`
        State A { transition ^M; } => that is the machine
        State A { transition B; } State B {} ¶State ^B { State C { transition D; } State D {} } => the first is on line 1
        events { E, ^E } State A { defer E; } => duplicate event `E`
        events { E } ^events { F } State A { defer E | F; } => duplicate `events`
        State A { ^events { E } defer E; } => whole machine
        events { ^E; F } State A { defer E | F; } => expected `,`
        events { E ^F } State A { defer E | F; } => expected `,`
        events { E = 1 << 1 ^F } State A { defer E | F; } => expected `,`
        events { ^E: u8 } State A { defer E; } => expected an event
        State A { OnEnter {} ^OnEnter { fsm.set_state(B); } } State B {} => duplicate `OnEnter`
        State A { initial; } State B { ^initial; } => duplicate `initial`
        State A { transition stay; } State ^stay {} => cannot be called `stay`
        State A { transition ALL; } State ^ALL {} => cannot be called `ALL`
        State A { transition Self; } State ^Self {} => reserved in Rust
        State A { let x: u8 = 0; let ^x: u8 = 1; } => duplicate name `x`
        State A { let ^fsm: u8 = 0; } => reserved",
    );
}

#[test]
fn machines() {
    assert_faults(
        str::to_owned,
        r#"machine ^M { events { E } } => has no states
        machine M { State A {} } machine ^M { State A {} } => duplicate machine
        ^Machine M { State A {} } => did you mean `machine`
        ^State A {} State B {} machine M { State A {} } => inside a machine
        ^use a::b; #[derive(Clone)] pub machine M { State A {} } => outside the macro
        machine ^{ State A {} } => name of the machine
        machine ^M => body
        machine M(^npc) { State A {} } => needs a type
        machine M(a: u8, ^a: u8) { State A {} } => duplicate parameter
        machine M(^&mut self) { State A {} } => name of a parameter
        machine M(a: u8) ^-> u8 { State A {} } => body
        machine M^<T(a: T) { State A {} } => generic parameters
        machine M from ^orc; => string literal
        machine M from ^"a.xml" => expected `;`
        #[fsm(queue = 4, crate = a)] machine ^M from "a.xml"; => `queue` has no effect
        #[fsm(max_transitions = 4)] machine ^M from "a.xml"; => `max_transitions` has no effect
        #[fsm(^queu = 1)] machine M { State A {} } => did you mean `queue`
        #[fsm(queue = ^0)] machine M { State A {} } => from 1 to 65535
        #[fsm(queue = ^N)] machine M { State A {} } => literal
        #[fsm(queue = 1, ^queue = 2)] machine M { State A {} } => duplicate option
        #[fsm(crate = ^"a")] machine M { State A {} } => without quotes
        #[fsm(^external)] machine M { State A {} } => option of a state
        machine M { State A {} #[fsm(^extrenal)] State B {} } => did you mean `external`
        machine M { ^#[cfg(x)] State A { ^#[cfg(x)] OnEnter {} } } => not on a state & not on a handler
        machine M { events { ^#[cfg(x)] E } State A { ^#[cfg(x)] transition A on E; } } => an event & if cfg!
        machine M { State A { ^#[inline] OnEnter {} #[allow(unused)] OnExit {} } } => does not apply"#,
    );
}

#[test]
fn what_newcomers_type() {
    in_machine(
        "State ^A; => write `State A {}`
        ^state A { transition B; } ^B {} => did you mean `State` & write `State B`
        ^pub State A {} => remove `pub`
        State A { transition B; }^, State B {} => commas
        ^stak; State A { transition push B; } State B {} => did you mean `stack`
        initial ^B; State A { transition B; } State B {} => inside `State B`
        ^Events { E } State A { defer E; } => did you mean `events`
        State P { history ^depe; State A {} } => expected `deep`
        State A { ^final } => expected `;`
        State A { machine Inner(npc) ^{ State B {} } } => declared inside another",
    );
    in_state(
        "^on_enter { fsm.set_state(Chase); } => did you mean `OnEnter`
        ^on enter { fsm.set_state(Chase); } => did you mean `OnEnter`
        ^OnUpdat { fsm.set_state(Chase); } => did you mean `OnUpdate`
        ^OnHit { fsm.set_state(Chase); } => OnEvent(Hit)
        OnEnter^() { fsm.set_state(Chase); } => no parentheses
        OnEvent ^Die { fsm.set_state(Chase); } => in parentheses
        OnEvent(Die^, Hit) { fsm.set_state(Chase); } => with `|`
        ^transtion Chase; => did you mean `transition`
        transition A ^-> Chase; => names only its target
        transition ^-> Chase; => remove this
        transition ^to Chase; => remove this
        ^on Die => Chase; => begins with its target
        transition ^MState::Chase on ^Event::Die; => write `Chase` & write `Die`
        transition ^Die; => that is an event
        transition Chase after ^2 s; => write `2s`
        transition Chase after ^2sec; => write `2s`
        transition Chase after ^2 if x; => no unit
        transition Chase after (^2); => no unit
        transition Chase after ^5min; => another unit
        transition Chase after ^-1s; => negative
        transition Chase after ^1e30s; => does not fit
        transition Chase after ^npc.delay; => in parentheses
        transition Chase ^afer 2s; => did you mean `after`
        transition Chase every ^0ms; => longer than zero
        OnEvery(^500) { fsm.set_state(Chase); } => no unit
        transition Chase chance ^0.5; => write `50%`
        transition Chase chance ^101%; => from 0% to 100%
        transition Chase chance ^-1%; => from 0% to 100%
        transition Chase chance (^25.0); => from 0 to 1
        transition Chase if c ^on Die; => `on` must come before `if`
        transition Chase on Die ^when c; => with `if`
        transition Chase on Die ^after 1s; => a line for each
        transition Chase on Die ^{ npc.shout(); }; => write `do`
        transition Chase if npc.ready ^{ npc.shout(); }; => write `do`
        transition Chase on ^e @ Hit(_); => whole event
        transition choose { ^Chase }; => a weight
        transition ^chose { Chase: 1 }; => did you mean `choose`
        transition ^Chsae after ^2; => did you mean & no unit
        transition Chase if ^x ¶transition A if y; => expected `;`
        transition Chase do {^} ¶OnEnter {} => expected `;`
        transition Chase; let ^steps = 0; => needs a type
        transition Chase; let ^steps: u8; => needs a value
        transition Chase; ^npc.run(); => inside a handler
        transition Chase; ^fn helper() {} => outside the macro
        transition Chase; defer Die ^if x; => no condition",
    );
}

#[test]
fn a_block_in_the_wrong_place() {
    in_state(
        "transition Chase on Die ^{ } => `do { … };`, or `OnEvent(Die) { … }`
        transition Chase on Hit(_) | Die ^{ } ¶OnEnter {} => `OnEvent(Hit(_) | Die) { … }`
        transition Chase on Die if npc.ready ^{ } => `do { … };`
        transition Chase when ready ^{ } => `do { … };`
        transition Chase on Die ^{ npc.shout(); } => write `do`
        transition Chase on Hit(_) ^{ } => write `do`
        transition Chase ^{ npc.shout(); }; => write `do`
        transition Chase ^{ } => write `do`
        transition ^Choose { Chase: 1 }; => did you mean `choose`
        transition Chase; ^on Jump { } => `OnEvent(Jump) { … }`
        ^on Hit { fsm.set_state(Chase); } => `OnEvent(Hit) { … }`
        ^on Hit(n) { fsm.set_state(Chase); } => `OnEvent(Hit) { … }`
        ^on Hit { n } if *n > 1 { fsm.set_state(Chase); } => `OnEvent(Hit) { … }`
        ^on Die do { fsm.set_state(Chase); }; => `OnEvent(Die) { … }`
        ^on_hit { fsm.set_state(Chase); } => unknown keyword `on_hit`; expected
        ^on exit { } transition Chase; => did you mean `OnExit`
        ^on done { fsm.set_state(Chase); } => `transition Target on …;`
        ^every 1s { fsm.set_state(Chase); } => did you mean `OnEvery`",
    );
}

#[test]
fn half_typed_items() {
    in_state(
        "^trans => unknown keyword
        ^transition => the target
        ^transition ¶OnEnter {} => the target
        transition ^on Die; => the target
        transition ^Cha => unknown state
        transition ^Cha ¶transition A on Die; => unknown state
        transition Chase ^on ¶transition A on Die; => an event
        transition Chase ^on ¶final; => an event
        transition Chase on ^Di => unknown event
        transition Chase ^if ¶let x: u8 = 0; => a condition
        transition Chase if npc.hp ^< ; => rest of the expression
        transition Chase ^after => a time
        transition Chase ^do => a block
        ^OnUpdate ¶OnEnter {} => a block
        OnEvent^() { fsm.set_state(Chase); } => an event
        OnUpdate { fsm.^set_state() } => wrong number
        ^State ¶transition Chase; => name of the state
        ^let ¶transition Chase; => name of a local
        let x^: ¶transition Chase; => a type",
    );
}

#[test]
fn uses_of_fsm() {
    in_state(
        "OnExit { fsm.^set_state(Chase); } => in `OnExit`
        OnBefore(Die) { fsm.^set_state(Chase); } => in `OnBefore`
        transition A if { fsm.^set_state(Chase); true }; => in a guard
        transition A do { fsm.^set_state(Chase); }; => in a `do` block
        OnUpdate { if hurt { ^transition Chase; } } => inside Rust code
        OnEnter { if hurt {} ^transition Chase if near; } => inside Rust code
        OnUpdate { other! { transition A; } transition as u8; match x { transition if y => {} } ^transition Chase; } => inside Rust code
        OnUpdate { fsm.set_state(^next); } => not the name of a state
        OnUpdate { fsm.set_state(^if x { Chase } else { A }); } => not the name of a state
        OnUpdate { fsm.set_state(^MState::Chase); } => write `Chase`
        OnUpdate { fsm.^set_state(Chase, 0.5); } => `fuzzy`
        OnUpdate { fsm.^set_stat(Chase); } => did you mean `set_state`
        OnUpdate { think(&mut ^fsm); } => only as `fsm.method
        OnUpdate { let ^fsm = 1; } transition Chase; => reserved
        transition Chase if fsm.is_in(^Chsae); => did you mean `Chase`
        transition Chase do { fsm.raise(^Dei); }; => did you mean `Die`
        transition Chase do { fsm.raise(^event); }; => not the name of an event
        transition Chase if fsm.^source().is_some(); => only in `OnEnter`
        transition Chase if fsm.^target().is_some(); => only in `OnExit`
        transition Chase if fsm.^degree() > 0.5; => `fuzzy`",
    );
}

#[test]
fn parameters() {
    in_machine(
        "State A { transition ^B; } State B(x: u8) {} => write `B(x)`
        State A { OnEnter { fsm.set_state(^B(1, 2)); } } State B(x: u8) {} => takes 1 argument but 2 were given
        State A { transition ^B(1); } State B {} => takes no arguments
        State ^A(x: u8) { transition A(1); } => initial state
        parallel; State A {} State ^B(x: u8) {} => `parallel`
        fuzzy; State A { transition B by 1.0; } State ^B(x: u8) {} => by a draw
        concurrent; State A { credits 1; } State ^B(x: u8) { credits 1; } => start with credits
        history; State A { transition B(1); } State ^B(x: u8) {} => `history` of `M`
        history deep; State P { State A { transition B(1); } State ^B(x: u8) {} } => `history` of `M`
        State A { transition ^C; } State B(x: u8) { State C {} } => on the way to `C`
        State A { transition P(1); } State P(x: u8) { parallel; State B { transition ^C; } State C {} } => enters it again
        State A { transition B(1); } State B(^u8) {} => needs a type
        State A { let n: u8 = 0; transition B do { log(*^n); }; } State B {} => has exited
        fuzzy; State A { let n: Vec<u8> = v; OnMember { ^n.push(1); } } => may not be entered
        fuzzy; State A { let n: f32 = 0.0; transition B by *^n; } State B {} => keep the value in `M`",
    );
}

#[test]
fn constructs_outside_their_kind() {
    in_state(
        "transition Chase ^by 0.5; => `fuzzy`
        ^OnMember { fsm.set_state(Chase, 0.5); } => `fuzzy`
        transition ^push Chase; => `stack`
        transition ^clear Chase; => `stack`
        OnUpdate { fsm.^push(Chase); fsm.^pop(); } => `stack` & `stack`
        transition Chase; ^priority 1; => `stack`
        transition Chase; ^credits 1; => `concurrent`
        transition Chase ^on done; => `final;`
        transition Chase ^on done; State B {} => `final;`
        transition Chase ^on done; parallel; State B { final; } State C {} => waits for `C`
        transition Chase; ^stack; => no states
        transition Chase; ^history; => no states
        transition Chase; ^history; parallel; State B {} => `history deep;`
        transition Chase; stack; ^parallel; State B {} => duplicate kind
        transition Chase; ^machine Sub(npc); State B {} => states of its own
        transition Chase; ^machine M(npc); => itself",
    );
    in_machine(
        "^final; State A {} => move it into a state
        parallel; State A { ^initial; } => no meaning
        fuzzy; State A { transition B ^every 1s by 0.5; } State B {} => no trigger
        fuzzy; State A { transition ^C by 0.5; } State B { State C {} } => sibling
        fuzzy; State A { transition ^stay by 0.5; } => sibling
        fuzzy; State A { OnMember { fsm.^set_state(B); } } State B {} => factor
        fuzzy; State A { transition B by fsm.^time_in_state(); } State B {} => not entered
        fuzzy; State A { ^fuzzy every 1s; State B {} } => outermost
        State A { transition ^push C; } State B { stack; State C {} } => inside its stack
        concurrent max ^0; State A {} => from 1
        concurrent; State A { ^credits 0; } => holds a credit
        concurrent; State A { credits 65535; } State B { ^credits 1; } => the limit is 65535
        concurrent max 1; State A { credits 1; } State ^B { credits 1; } => at most 1",
    );
}

#[test]
fn what_can_never_happen() {
    in_machine(
        "State A {} State C { State D {} } State ^B { transition C; } => #[fsm(external)]
        State A {} State ^B { transition C; } State C { transition B; } => unreachable too
        State P { State A {} State ^B { transition B; } } => nothing leads to state `B`;
        stack; State A { priority 1; transition push ^B; } State B { priority 1; } => not above that of `A`
        stack; transition push ^B; State A { priority 1; } State B {} => any sibling
        stack; State A { State B { transition push ^A; } } => only once
        State A { transition ^B on enter; } State B { OnEnter { println!(); fsm.set_state(A); } } => A -> B -> A
        State A { OnEnter { fsm.set_state(^A) } } => A -> A
        State S { transition P on enter; } State P { State A { transition ^B on enter; } } State B { transition P on enter; } => A -> B -> A",
    );
    in_state(
        "transition A on Die; ¶transition ^Chase on Die if x; => (that one is on line 1)
        OnEvent(Hit(n)) {} transition ^Chase on Hit(1); => takes `Hit`
        defer Die; defer Hit(..); ^OnEvent(Die | Hit) { fsm.set_state(Chase); } => takes `Die`
        transition stay on _; transition ^Chase on Die; => never reached
        transition A on Hit(1) chance 100%; transition ^Chase on Hit(1); => never reached
        transition stay; transition ^Chase after 1s; => every tick
        transition A after 1s; transition ^Chase after 2s; => leaves the state
        transition stay every 1s; transition choose { ^Chase: 1, A: 1 } every 1s; => same ticks
        transition Chase every 1s; transition ^stay every 2s; => same ticks
        transition stay on enter; transition ^Chase on enter; => on entry",
    );
}

#[test]
fn a_threshold_that_hides_a_stricter_one() {
    in_state(
        "transition A when npc.hp < 50; transition ^Chase when npc.hp <= 0; => swap the lines
        transition A if npc.hp() <= 0.5f32; transition ^Chase if npc.hp() < -1e3; => swap the lines
        transition stay if 1_000 < a.b(c, d); transition ^Chase if (a.b(c, d) >= 2000) && e; => swap the lines
        transition A if x || hp >= 5; transition A if y; transition ^Chase chance 5% if hp == 5; => swap the lines
        transition A if hp < 9; transition A if hp < 50; transition ^Chase if hp < 20; => so is `hp < 50`
        transition A if troll.roll < 50; transition ^Chase if troll.roll < 0; => swap the lines
        transition Chase when hp < 50; transition ^stay when hp < 25; => swap the lines
        transition A when hp < 5; transition ^Chase when hp < 5 if x; => join the two lines",
    );
}

#[test]
fn lines_that_can_win_are_not_hidden() {
    for lines in [
        "transition B when hp <= 0; transition A when hp < 50;",
        "transition A if hp < 50; transition B if hp <= 50;",
        "transition A if hp < 50; transition B if hp > 10;",
        "transition A if hp < 50; transition B if mana < 10;",
        "transition A if hp < 50 && x; transition B if hp < 10;",
        "transition A if hp < 50; transition B if hp < 10 || x;",
        "transition A if hp < 50; transition B if !(hp < 10);",
        "transition A if hp < 50; transition B if hp < 10 + x;",
        "transition A if hp < 50; transition B if hp < 1.max(x);",
        "transition A if hp == 50; transition B if hp < 10;",
        "transition A if hp != 50; transition B if hp != 50 || x;",
        "transition A if hp < 50; transition B when hp < 10;",
        "transition A when hp < 50 if x; transition B when hp < 10;",
        "transition A chance 50% if hp < 50; transition B if hp < 10;",
        "transition A if rng.next() < 0.5; transition B if rng.next() < 0.2;",
        "transition A if npc.roll_d20() < 10; transition B if npc.roll_d20() < 5;",
        "transition A if deck.draw() < 10; transition B if { deck.draw() < 5 };",
        "transition stay when hp < 50; transition B when hp < 10;",
        "transition B when hp < 50; transition stay when hp < 10; latency 1s;",
        "transition stay every 100ms; transition B every 1s;",
        "transition C every 100ms; transition stay every 1s; transition B on done; State C { final; }",
    ] {
        valid(&format!("State A {{ {lines} }} State B {{}}"));
    }
}
