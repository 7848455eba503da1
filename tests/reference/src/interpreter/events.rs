//! Offering an event, and the queue of raised and deferred ones.

use super::Run;
use super::lines::Verdict;
use crate::spec::{Effect, Event, Id, Kind, Pattern, Spec, Trigger};
use crate::subject::Reply;

const MOST_EVENTS_IN_A_CALL: usize = 1000;

#[derive(Clone, Copy)]
pub struct Queued {
    event: Event,
    was_deferred: bool,
    is_ready: bool,
    /// Whether it was raised in handling the queue.
    is_follow_up: bool,
}

/// Where several children answer, the greatest counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Answer {
    Ignored,
    Kept,
    Handled,
    Waiting,
    Transitioned,
}

fn matches(pattern: Pattern, event: Event) -> bool {
    matches!(
        (pattern, event),
        (Pattern::Any, _)
            | (Pattern::A | Pattern::BareA | Pattern::AOrB, Event::A(_))
            | (Pattern::B | Pattern::AOrB, Event::B { .. })
            | (Pattern::C, Event::C)
    )
}

/// The size of the queue.
#[derive(Clone, Copy)]
pub struct Room {
    /// For raised events, and for as many deferred ones.
    events: usize,
    /// How many calls of `fsm.raise` are written.
    pub raises: usize,
}

impl Room {
    pub fn of(spec: &Spec) -> Room {
        let raising = || spec.states.iter().flat_map(|state| &state.items).filter(|item| item.raises());
        let handlers = raising().filter(|item| item.is_handler() && matches!(item.trigger, Trigger::Every(_))).count();
        let regions = spec.ids().filter(|&state| spec[state].fuzzy_period.is_some() && spec.may_raise_below(state));
        let raises = raising().count();
        Room { events: spec.queue.unwrap_or((2 * raises + 8 * (handlers + regions.count())).max(8)), raises }
    }
}

impl Run<'_, '_> {
    fn room_for(&self, deferred: bool) -> usize {
        self.room.events - self.memory.queue.iter().filter(|queued| queued.was_deferred == deferred).count()
    }

    pub fn room_to_raise(&self) -> usize {
        self.room_for(false)
    }

    pub fn enqueue(&mut self, place: usize, event: Event, was_deferred: bool) {
        if self.room_for(was_deferred) > 0 {
            self.memory
                .queue
                .insert(place, Queued { event, was_deferred, is_ready: !was_deferred, is_follow_up: true });
        } else {
            self.overflowed = true;
        }
    }

    pub fn send(&mut self, event: Event) -> Reply {
        self.announce(0, event);
        match self.offer(0, event) {
            Answer::Ignored => Reply::Ignored,
            Answer::Handled => Reply::Handled,
            Answer::Waiting => Reply::Deferred,
            Answer::Transitioned => Reply::Transitioned,
            Answer::Kept => {
                self.enqueue(self.memory.queue.len(), event, true);
                Reply::Deferred
            }
        }
    }

    /// Ends the current step, then handles each ready event as a step of its own.
    pub fn handle_queue(&mut self) {
        self.events_handled = 0;
        self.memory.queue.iter_mut().for_each(|queued| queued.is_follow_up = false);
        loop {
            if std::mem::take(&mut self.step).has_transition {
                self.memory.queue.iter_mut().for_each(|queued| queued.is_ready = true);
            }
            let Some(place) = self.next_queued() else { return };
            if self.flip_flopped {
                return;
            } else if self.memory.is_done(self.spec, 0) {
                self.memory.queue.remove(place);
            } else if self.events_handled == MOST_EVENTS_IN_A_CALL && !self.memory.queue[place].was_deferred {
                self.flip_flopped = true;
                self.memory.queue.retain(|queued| queued.was_deferred);
            } else {
                self.handle_queued(place);
            }
        }
    }

    fn next_queued(&self) -> Option<usize> {
        let (queue, Room { events, raises }) = (&self.memory.queue, self.room);
        let oldest = queue.iter().position(|queued| queued.is_ready)?;
        let others_raised = queue.iter().enumerate().filter(|&(place, queued)| place != oldest && !queued.was_deferred);
        let is_crowded = others_raised.count() > raises.max(events.saturating_sub(raises));
        let follow_up = queue.iter().position(|queued| queued.is_follow_up && !queued.was_deferred);
        follow_up.filter(|_| is_crowded).or(Some(oldest))
    }

    fn handle_queued(&mut self, place: usize) {
        let Queued { event, was_deferred, .. } = self.memory.queue.remove(place);
        self.begin_step();
        if !was_deferred {
            self.events_handled += 1;
            self.announce(0, event);
        }
        if self.offer(0, event) == Answer::Kept {
            self.enqueue(place, event, true);
        }
    }

    /// The `OnBefore` pass.
    fn announce(&mut self, state: Id, event: Event) {
        let spec = self.spec;
        for item in &spec[state].items {
            if matches!(item.trigger, Trigger::Before(pattern) if matches(pattern, event)) && self.passes_guard(item) {
                self.run_body(state, item, Some(event), None);
            }
        }
        if spec[state].kind != Kind::Host || !self.memory.is_done(spec, state) {
            self.memory.active_children(spec, state).into_iter().for_each(|child| self.announce(child, event));
        }
    }

    /// Whether this event has already changed a state, through the chain of an earlier parallel child.
    fn has_changed(&self, state: Id) -> bool {
        let has_one_child = matches!(self.spec[state].kind, Kind::Finite | Kind::Fuzzy);
        self.memory.entered[&state].visit > self.visits_before_step
            || self.step.steered.contains(&state)
            || has_one_child && self.has_changed(self.memory.active_children(self.spec, state)[0])
    }

    fn offer(&mut self, state: Id, event: Event) -> Answer {
        let mut answer = Answer::Ignored;
        let offer_child = |run: &mut Self, child| {
            if !run.has_changed(child) {
                answer = answer.max(run.offer(child, event));
            }
        };
        match self.spec[state].kind {
            Kind::Host => self.step_machine(state, offer_child),
            _ => self.visit_children(state, offer_child),
        }
        if answer == Answer::Ignored { self.offer_to_items(state, event) } else { answer }
    }

    fn offer_to_items(&mut self, state: Id, event: Event) -> Answer {
        for item in &self.spec[state].items {
            if !matches!(item.trigger, Trigger::Event(pattern) if matches(pattern, event)) {
                continue;
            }
            let verdict = match item.effect {
                Effect::Defer => return Answer::Kept,
                Effect::Handler => self.passes_guard(item).then(|| {
                    self.run_body(state, item, Some(event), None)
                        .map_or(Verdict::Stayed, |request| self.submit(request))
                }),
                _ => self.test_event_line(state, item, event),
            };
            match verdict {
                None => {}
                Some(Verdict::Refused | Verdict::Stayed) => return Answer::Handled,
                Some(Verdict::Waiting) => return Answer::Waiting,
                Some(Verdict::Go(_)) => {
                    self.carry_out(verdict);
                    return Answer::Transitioned;
                }
            }
        }
        Answer::Ignored
    }
}
