//! Parameters and locals, by name in every format.
//!
//! They come as nested pairs, `(a, (b, ()))`, so that states with the same types share their code.

use alloc::{format, string::String};
use core::fmt;
use core::marker::PhantomData;

use serde::de::{DeserializeOwned, DeserializeSeed, Error, IgnoredAny, MapAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserializer, Serialize, Serializer};

type FieldNames = &'static [&'static str];

/// References to values that can be saved.
pub trait WriteFields {
    fn write<W: SerializeMap>(&self, names: FieldNames, map: &mut W) -> Result<(), W::Error>;
}

impl WriteFields for () {
    fn write<W: SerializeMap>(&self, _: FieldNames, _: &mut W) -> Result<(), W::Error> {
        Ok(())
    }
}

impl<First: Serialize, Rest: WriteFields> WriteFields for (&First, Rest) {
    fn write<W: SerializeMap>(&self, names: FieldNames, map: &mut W) -> Result<(), W::Error> {
        map.serialize_entry(names[0], self.0)?;
        self.1.write(&names[1..], map)
    }
}

/// Values that can be loaded.
pub trait ReadFields: Sized {
    /// Those read so far.
    type Partial: Default;

    fn read<'de, A: MapAccess<'de>>(partial: &mut Self::Partial, index: usize, map: &mut A) -> Result<(), A::Error>;

    /// Fails with the name of one that is missing.
    fn finish(partial: Self::Partial, names: FieldNames) -> Result<Self, &'static str>;
}

impl ReadFields for () {
    type Partial = ();

    fn read<'de, A: MapAccess<'de>>((): &mut (), _: usize, _: &mut A) -> Result<(), A::Error> {
        Ok(())
    }

    fn finish((): (), _: FieldNames) -> Result<Self, &'static str> {
        Ok(())
    }
}

impl<First: DeserializeOwned, Rest: ReadFields> ReadFields for (First, Rest) {
    type Partial = (Option<First>, Rest::Partial);

    fn read<'de, A: MapAccess<'de>>(partial: &mut Self::Partial, index: usize, map: &mut A) -> Result<(), A::Error> {
        match index.checked_sub(1) {
            Some(index) => Rest::read(&mut partial.1, index, map),
            None => map.next_value().map(|value| partial.0 = Some(value)),
        }
    }

    fn finish(partial: Self::Partial, names: FieldNames) -> Result<Self, &'static str> {
        Ok((partial.0.ok_or(names[0])?, Rest::finish(partial.1, &names[1..])?))
    }
}

/// Writes the values as that of an entry.
pub fn write_fields<F: WriteFields, W: SerializeMap>(
    names: FieldNames,
    fields: F,
    map: &mut W,
) -> Result<(), W::Error> {
    map.serialize_value(&Named(names, fields))
}

/// Reads the values from that of an entry.
pub fn read_fields<'de, F: ReadFields, A: MapAccess<'de>>(names: FieldNames, map: &mut A) -> Result<F, A::Error> {
    map.next_value_seed(Named(names, PhantomData))
}

struct Named<F>(FieldNames, F);

impl<F: WriteFields> Serialize for Named<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(self.0.len()))?;
        self.1.write(self.0, &mut map)?;
        map.end()
    }
}

impl<'de, F: ReadFields> DeserializeSeed<'de> for Named<PhantomData<F>> {
    type Value = F;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<F, D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de, F: ReadFields> Visitor<'de> for Named<PhantomData<F>> {
    type Value = F;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a state's parameters and locals")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<F, A::Error> {
        let mut partial = F::Partial::default();
        while let Some(key) = map.next_key::<String>()? {
            match self.0.iter().position(|&name| name == key) {
                Some(index) => F::read(&mut partial, index, &mut map)?,
                None => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        F::finish(partial, self.0).map_err(|name| A::Error::custom(format!("the save lacks the state's `{name}`")))
    }
}
