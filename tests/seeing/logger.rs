//! The levels and fields that reach a `tracing` subscriber.

use std::fmt::{Debug, Write};
use std::sync::mpsc::{self, Sender};

use fsm_runtime::observe::{Logger, Observer};
use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};

use crate::recorder::{Mood, Worker, WorkerEvent};

struct Lines(Sender<String>);

impl Subscriber for Lines {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.target() == "fsm"
    }

    fn event(&self, event: &Event<'_>) {
        let mut line = event.metadata().level().to_string();
        event.record(&mut |field: &Field, value: &dyn Debug| write!(line, " {field}={value:?}").unwrap());
        self.0.send(line).unwrap();
    }

    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}

#[test]
fn everything_is_logged_with_its_fields() {
    let (sender, lines) = mpsc::channel();
    let _default = tracing::subscriber::set_default(Lines(sender));
    let (mut worker, mut logger) = (Worker::new(), Logger::new());
    Mood::seeded(1).observed(&mut logger).start().unwrap();
    assert_eq!(lines.try_iter().collect::<Vec<_>>()[2], r#"TRACE message=degree machine="Mood" state=Calm degree=1.0"#);

    worker.start().unwrap();
    logger.agent(4);
    worker.observed(&mut logger).send(WorkerEvent::Tired).unwrap();
    worker.observed(&mut logger).send(WorkerEvent::Rested).unwrap();
    let expected = [
        r#"INFO message=transition agent=4 machine="Worker" from=Dig to=Rest"#,
        r#"DEBUG message=pause agent=4 machine="Worker" state=Dig"#,
        r#"DEBUG message=pause agent=4 machine="Worker" state=Work"#,
        r#"DEBUG message=enter agent=4 machine="Worker" state=Rest"#,
        r#"DEBUG message=event agent=4 event="Tired" outcome=Transitioned"#,
        r#"INFO message=transition agent=4 machine="Worker" from=Rest to=Work"#,
        r#"DEBUG message=exit agent=4 machine="Worker" state=Rest"#,
        r#"DEBUG message=resume agent=4 machine="Worker" state=Work"#,
        r#"DEBUG message=resume agent=4 machine="Worker" state=Dig"#,
        r#"DEBUG message=event agent=4 event="Rested" outcome=Transitioned"#,
    ];
    assert_eq!(lines.try_iter().collect::<Vec<_>>(), expected);
}
