//! No format loses or misreads a value.

use std::collections::BTreeMap;
use std::fmt::Debug;

use fsm_runtime::state_machine;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::formats::{ALL, Format};
use crate::types::{Value, new, old};

state_machine! {
    #[derive(Serialize, Deserialize)]
    machine Holder<T: Clone>(value: &mut Option<T>) {
        State Holding {
            let held: T = value.take().unwrap();
            OnExit { *value = Some(held.clone()); }
        }
    }

    #[derive(Serialize, Deserialize)]
    machine Queue() {
        events old::Event;
        State Busy { defer Hit; }
    }

    #[derive(Deserialize)]
    machine SwappedQueue(hits: &mut Vec<(u32, u32)>) {
        events new::Event;
        State Busy { defer Hit; transition Free on Report; }
        State Free { OnEvent(Hit { damage, from }) { hits.push((*damage, *from)); } }
    }

    #[derive(Serialize)]
    machine Declared() {
        events { Hit { damage: u32, from: u32 } }
        State Up { latency 1s; transition Down on Hit { damage, from } do { _ = (damage, from); }; }
        State Down {}
    }

    #[derive(Deserialize)]
    machine SwappedDeclared(hits: &mut Vec<(u32, u32)>) {
        events { Hit { from: u32, damage: u32 } }
        State Up { latency 1s; transition Down on Hit { damage, from } do { hits.push((*damage, *from)); }; }
        State Down {}
    }

    #[derive(Deserialize)]
    machine Emptied() { State Holding {} }
}

fn holding<T: Clone>(value: T) -> Holder<T> {
    let mut holder = Holder::new();
    holder.start(&mut Some(value)).unwrap();
    holder
}

/// A local that was saved as one type and loaded as another.
fn changed<New: Clone + DeserializeOwned>(format: Format, old: impl Clone + Serialize) -> Result<New, String> {
    let (mut holder, mut value) = (format.load_machine::<Holder<New>>(&format.save(&holding(old)))?, None);
    holder.stop(&mut value);
    Ok(value.unwrap())
}

#[track_caller]
fn comes_back<T: Clone + Debug + Serialize + DeserializeOwned>(value: T) {
    for format in ALL {
        assert_eq!(format!("{:?}", changed::<T>(format, value.clone())), format!("Ok({value:?})"), "{format:?}");
    }
}

#[test]
fn a_local_that_is_none_loads() {
    for value in [None, Some(None), Some(Some(7_u32))] {
        comes_back(value);
    }
    assert!(Format::Json.save(&holding(None::<Option<u32>>)).ends_with(br##""data:Holding":{"#held":"none"}}"##));
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Wrapper(Option<u8>);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
enum Untagged {
    Address(std::net::Ipv4Addr),
    Mood { mood: old::Mood },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Mixed {
    floats: (f32, f64, Option<f32>),
    wide: (u64, i64, u128, i128),
    texts: (char, String),
    unit: (),
    target: Option<u8>,
    wrapped: Option<(Wrapper, Vec<Option<bool>>)>,
    by_spot: BTreeMap<(i8, i8), Option<u8>>,
    untagged: Vec<Untagged>,
    results: Vec<Result<u16, old::Mood>>,
}

#[test]
fn values_that_a_format_cannot_hold_come_back() {
    let edits: [fn(&mut Mixed); 3] = [
        |_| {},
        |it| {
            (it.floats, it.wide) =
                ((f32::NAN, f64::NEG_INFINITY, Some(f32::INFINITY)), (u64::MAX, i64::MIN, u128::MAX, i128::MIN))
        },
        |it| {
            (it.texts, it.wrapped) = (('é', "long ".repeat(2000)), Some((Wrapper(None), vec![None, Some(true)])));
            it.by_spot = [((1, -1), None), ((2, 3), Some(200))].into();
            it.untagged = vec![Untagged::Address([1, 2, 3, 4].into()), Untagged::Mood { mood: Value::of(2) }];
            it.results = vec![Ok(300), Err(Value::of(0)), Err(Value::of(2))];
        },
    ];
    for edit in edits {
        let mut mixed = Mixed::default();
        edit(&mut mixed);
        comes_back(mixed);
    }
}

#[test]
fn a_local_of_another_type_keeps_its_value_or_is_an_error() {
    for format in ALL {
        assert_eq!(changed::<u32>(format, 100), Ok(100), "{format:?}");
        let error = changed::<u32>(format, -100).unwrap_err();
        assert!(error.contains("u32") || error.contains("out of bounds"), "{format:?}: {error}");
        assert_eq!(changed::<new::Spot>(format, old::Spot::of(2)), Ok(new::Spot::of(2)), "{format:?}");
    }
    assert_eq!(
        changed::<u32>(Format::Postcard, -100).unwrap_err(),
        "the save does not fit the machine: in `data:Holding`, `held`: invalid value: integer `-100`, expected u32"
    );
}

#[test]
fn a_time_that_never_ends_comes_back() {
    state_machine! {
        #[derive(PartialEq, Serialize, Deserialize)]
        machine Patient() { State Wait { transition Wait after (std::time::Duration::MAX); } }
    }
    let mut patient = Patient::new();
    patient.start().unwrap();
    ALL.into_iter().for_each(|format| assert_eq!(format.carry::<Patient>(&patient), patient));
}

#[test]
fn a_removed_local_is_passed_over() {
    for format in ALL {
        assert!(format.carry::<Emptied>(&holding(old::Spot::of(2))).is_running());
    }
}

fn queued() -> Queue {
    let mut queue = Queue::new();
    queue.send(old::Event::Hit { damage: 5, from: 900 }).unwrap();
    queue
}

fn hits(mut queue: SwappedQueue) -> Vec<(u32, u32)> {
    let mut hits = Vec::new();
    queue.send(new::Event::Report, &mut hits).unwrap();
    hits
}

#[test]
fn the_fields_of_a_stored_event_can_be_swapped() {
    let mut waiting = Declared::new();
    waiting.send(DeclaredEvent::Hit { damage: 5, from: 900 }).unwrap();
    for format in ALL {
        let mut all = hits(format.carry(&queued()));
        format.carry::<SwappedDeclared>(&waiting).process(std::time::Duration::from_secs(1), &mut all).unwrap();
        assert_eq!(all, [(5, 900); 2], "{format:?}");
    }
}

#[test]
fn a_machine_with_a_queued_event_loads_inside_a_tagged_enum_or_a_flattened_field() {
    #[derive(Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Tagged<M> {
        Field { machine: M },
        Whole(M),
    }

    #[derive(Serialize, Deserialize)]
    struct Flattened<T> {
        level: u8,
        #[serde(flatten)]
        rest: T,
    }

    #[derive(Serialize, Deserialize)]
    struct Field<M> {
        machine: M,
    }

    for format in [Format::Json, Format::Toml, Format::MessagePack, Format::NamedMessagePack, Format::Cbor] {
        let tagged = [Tagged::Field { machine: queued() }, Tagged::Whole(queued())].map(|it| match format.carry(&it) {
            Tagged::Field { machine } | Tagged::Whole(machine) => machine,
        });
        let whole: Flattened<_> = format.carry(&Flattened { level: 1, rest: queued() });
        let field: Flattened<Field<_>> = format.carry(&Flattened { level: 1, rest: Field { machine: queued() } });
        for machine in tagged.into_iter().chain([whole.rest, field.rest.machine]) {
            assert_eq!(hits(machine), [(5, 900)], "{format:?}");
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Nest(Vec<Nest>);

#[test]
fn a_value_that_is_nested_too_deeply_is_an_error_to_save_and_to_load() {
    let nest = |depth| holding((0..depth).fold(Nest(Vec::new()), |inner, _| Nest(vec![inner])));
    assert!(Format::Postcard.load::<Holder<Nest>>(&Format::Postcard.save(&nest(127))).is_ok());
    let error = rmp_serde::to_vec(&nest(128)).unwrap_err();
    assert_eq!(error.to_string(), "a value is nested more than 256 levels deep");

    let mut save = serde_json::json!(nest(0));
    save["data:Holding"] = serde_json::json!({ "#held": "0b".repeat(100_000) });
    let error = serde_json::from_value::<Holder<Nest>>(save).unwrap_err();
    assert!(error.to_string().ends_with("`held`: a value is nested more than 256 levels deep"), "{error}");
}

#[test]
fn a_damaged_packed_value_is_an_error_or_some_value() {
    let mixed = Mixed { results: vec![Err(Value::of(2)), Err(Value::of(5))], ..Mixed::default() };
    let (save, mut refusals) = (Format::Postcard.save(&holding(mixed)), 0);
    for (index, byte) in (0..save.len()).flat_map(|index| (0..=18).chain([40, 127, 255]).map(move |byte| (index, byte)))
    {
        let damaged = [&save[..index], &[byte], &save[index + 1..]].concat();
        refusals += usize::from(Format::Postcard.load::<Holder<Mixed>>(&damaged).is_err());
    }
    assert!(refusals > save.len() * 11, "{refusals}");
}

#[test]
fn a_type_that_reads_itself_from_a_borrowed_str_loads() {
    #[derive(Clone, Debug, PartialEq, Serialize)]
    struct Colour(String);

    impl<'de> Deserialize<'de> for Colour {
        fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            <&str>::deserialize(deserializer).map(|text| Self(text.into()))
        }
    }
    // The `None` has text formats pack it too.
    let value = (Colour("ff8800".into()), None::<u8>);
    for format in ALL {
        assert_eq!(changed(format, value.clone()), Ok(value.clone()), "{format:?}");
    }
}

#[test]
fn a_float_that_no_longer_fits_is_an_error() {
    for format in ALL {
        assert!(changed::<f32>(format, 1e300_f64).is_err(), "{format:?}");
    }
}
