//! Enums by the names of their variants, in formats that would go by position.

use alloc::string::String;
use core::fmt;
use core::str::FromStr;

use serde::de::value::StringDeserializer;
use serde::de::{self, DeserializeSeed, EnumAccess, SeqAccess, Visitor};
use serde::ser::{self, Impossible};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A value of a generated enum, from its name. `renames` has each old name with the current one.
pub fn deserialize_name<'de, T: FromStr<Err: fmt::Display>, D: Deserializer<'de>>(
    deserializer: D,
    renames: &[(&str, &str)],
) -> Result<T, D::Error> {
    let name = String::deserialize(deserializer)?;
    let renamed = |error| renames.iter().find(|rename| rename.0 == name).ok_or(error)?.1.parse();
    name.parse().or_else(renamed).map_err(|error| de::Error::custom(format_args!("cannot load `{name}`: {error}")))
}

/// In a binary format, an enum is written after the name of its variant, and read by that name.
/// Any other value is written as it is.
pub struct ByName<T>(pub T);

impl<T: Serialize> Serialize for ByName<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match (!serializer.is_human_readable()).then(|| self.0.serialize(Probe)) {
            Some(Err(Found(Some(name)))) => (name, &self.0).serialize(serializer),
            _ => self.0.serialize(serializer),
        }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for ByName<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            T::deserialize(deserializer)
        } else {
            T::deserialize(Named(deserializer))
        }
        .map(Self)
    }
}

/// A serializer that only finds out which variant a value is.
struct Probe;

#[derive(Debug)]
struct Found(Option<&'static str>);

impl fmt::Display for Found {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.0.unwrap_or_default())
    }
}

impl ser::StdError for Found {}

impl ser::Error for Found {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self(None)
    }
}

type Text = &'static str;
type Never = Impossible<(), Found>;

macro_rules! find_nothing {
    ($($method:ident $(<$value:ident>)? ($($type:ty),*) -> $out:ty;)*) => {$(
        fn $method $(<$value: Serialize + ?Sized>)? (self, $(_: $type),*) -> Result<$out, Found> {
            Err(Found(None))
        }
    )*};
}

macro_rules! find_variant {
    ($($method:ident $(<$value:ident>)? ($($type:ty),*) -> $out:ty;)*) => {$(
        fn $method $(<$value: Serialize + ?Sized>)? (self, _: Text, _: u32, name: Text, $(_: $type),*) -> Result<$out, Found> {
            Err(Found(Some(name)))
        }
    )*};
}

impl Serializer for Probe {
    type Ok = ();
    type Error = Found;
    type SerializeSeq = Never;
    type SerializeTuple = Never;
    type SerializeTupleStruct = Never;
    type SerializeTupleVariant = Never;
    type SerializeMap = Never;
    type SerializeStruct = Never;
    type SerializeStructVariant = Never;

    find_variant! {
        serialize_unit_variant() -> (); serialize_newtype_variant<T>(&T) -> ();
        serialize_tuple_variant(usize) -> Never; serialize_struct_variant(usize) -> Never;
    }

    find_nothing! {
        serialize_i8(i8) -> (); serialize_i16(i16) -> (); serialize_i32(i32) -> (); serialize_i64(i64) -> ();
        serialize_u8(u8) -> (); serialize_u16(u16) -> (); serialize_u32(u32) -> (); serialize_u64(u64) -> ();
        serialize_f32(f32) -> (); serialize_f64(f64) -> (); serialize_bool(bool) -> (); serialize_char(char) -> ();
        serialize_str(&str) -> (); serialize_bytes(&[u8]) -> (); serialize_none() -> (); serialize_some<T>(&T) -> ();
        serialize_unit() -> (); serialize_unit_struct(Text) -> (); serialize_newtype_struct<T>(Text, &T) -> ();
        serialize_seq(Option<usize>) -> Never; serialize_map(Option<usize>) -> Never; serialize_tuple(usize) -> Never;
        serialize_tuple_struct(Text, usize) -> Never; serialize_struct(Text, usize) -> Never;
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

/// A deserializer that expects a name before an enum.
struct Named<D>(D);

macro_rules! forward {
    ($($method:ident($($argument:ident: $type:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $($argument: $type,)* visitor: V) -> Result<V::Value, D::Error> {
            self.0.$method($($argument,)* visitor)
        }
    )*};
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Named<D> {
    type Error = D::Error;

    forward! {
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_f32() deserialize_f64() deserialize_bool() deserialize_char() deserialize_str() deserialize_string()
        deserialize_bytes() deserialize_byte_buf() deserialize_option() deserialize_unit() deserialize_seq()
        deserialize_map() deserialize_identifier() deserialize_any() deserialize_ignored_any()
        deserialize_unit_struct(name: Text) deserialize_newtype_struct(name: Text) deserialize_tuple(len: usize)
        deserialize_tuple_struct(name: Text, len: usize) deserialize_struct(name: Text, fields: &'static [Text])
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: Text,
        variants: &'static [Text],
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        self.0.deserialize_tuple(2, Enum { name, variants, variant: String::new(), inner: visitor })
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

/// Carries the name of the variant from the pair, through the enum, to whoever asks for its identifier.
struct Enum<T> {
    name: Text,
    variants: &'static [Text],
    variant: String,
    inner: T,
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Enum<V> {
    type Value = V::Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.expecting(formatter)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut pair: A) -> Result<V::Value, A::Error> {
        let too_short = |length| de::Error::invalid_length(length, &"a name and a variant");
        let variant = pair.next_element()?.ok_or_else(|| too_short(0))?;
        pair.next_element_seed(Self { variant, ..self })?.ok_or_else(|| too_short(1))
    }

    fn visit_enum<A: EnumAccess<'de>>(self, access: A) -> Result<V::Value, A::Error> {
        let Self { name, variants, variant, inner } = self;
        inner.visit_enum(Enum { name, variants, variant, inner: access })
    }
}

impl<'de, V: Visitor<'de>> DeserializeSeed<'de> for Enum<V> {
    type Value = V::Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<V::Value, D::Error> {
        deserializer.deserialize_enum(self.name, self.variants, self)
    }
}

impl<'de, A: EnumAccess<'de>> EnumAccess<'de> for Enum<A> {
    type Error = A::Error;
    type Variant = A::Variant;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, A::Variant), A::Error> {
        let ((), fields) = self.inner.variant_seed(AnyIdentifier)?;
        Ok((seed.deserialize(StringDeserializer::new(self.variant))?, fields))
    }
}

/// Passes over the position that the format wrote.
struct AnyIdentifier;

impl<'de> DeserializeSeed<'de> for AnyIdentifier {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_identifier(de::IgnoredAny).map(drop)
    }
}
