//! The items that `state_machine!` makes of a file.

use std::path::Path;
pub use std::sync::LazyLock;

use fsm_model::xml::Checked;

use super::{Blueprint, Files, LoadError, Vocabulary};

/// Reads the files that the macro embedded.
pub fn embedded<V: Vocabulary>(outermost: &str, files: &[(&str, &str)]) -> Blueprint<V> {
    load(outermost.as_ref(), &Files::in_memory(files.iter().copied())).expect("the macro has read these files")
}

/// Loads a file against the enums of `V`.
pub fn load<V: Vocabulary>(path: &Path, files: &Files) -> Result<Blueprint<V>, LoadError> {
    Blueprint::new(Checked::load(path, files)?)
}

/// An enum of the names in one role.
#[doc(hidden)]
#[macro_export]
macro_rules! __name_enum {
    ($(#[$attr:meta])* $vis:vis $name:ident { $($(#[$doc:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$attr])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[allow(clippy::enum_variant_names)]
        $vis enum $name { $($(#[$doc])* $variant,)* }

        impl $name {
            /// Every value, in the order of the files.
            pub const ALL: &'static [Self] = &[$(Self::$variant),*];

            /// The spelling in the file.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }
        }

        impl $crate::data::Name for $name {
            const ALL: &'static [Self] = Self::ALL;

            fn from_name(name: &str) -> ::core::option::Option<Self> {
                match name {
                    $($text => ::core::option::Option::Some(Self::$variant),)*
                    _ => ::core::option::Option::None,
                }
            }

            fn name(self) -> &'static str {
                Self::name(self)
            }

            #[inline]
            fn key(self) -> usize {
                match self { $(Self::$variant => Self::$variant as usize,)* }
            }
        }

        impl ::core::fmt::Display for $name {
            fn fmt(&self, formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                formatter.pad(Self::name(*self))
            }
        }

        impl ::core::str::FromStr for $name {
            type Err = $crate::data::UnknownName;

            fn from_str(name: &str) -> ::core::result::Result<Self, Self::Err> {
                $crate::data::UnknownName::parse(name)
            }
        }
    };
}

/// The machine itself: an instance whose vocabulary is the four enums.
#[doc(hidden)]
#[macro_export]
macro_rules! __file_machine {
    (
        $(#[$attr:meta])*
        $vis:vis $name:ident($state:ident, $event:ident, $action:ident, $callback:ident) = $outermost:literal in $files:expr
    ) => {
        $(#[$attr])*
        #[derive(Clone, Debug)]
        $vis struct $name($crate::Instance<$name>);

        impl $crate::data::Vocabulary for $name {
            type State = $state;
            type Event = $event;
            type Action = $action;
            type Callback = $callback;
        }

        #[allow(dead_code)]
        impl $name {
            /// The machine as it was when the game was compiled.
            pub fn compiled() -> &'static $crate::Blueprint<Self> {
                use $crate::data::compiled::{LazyLock, embedded};
                static BLUEPRINT: LazyLock<$crate::Blueprint<$name>> = LazyLock::new(|| embedded($outermost, &$files));
                &BLUEPRINT
            }

            /// Loads an edited file, for `reload`. A name that the enums lack is an error.
            pub fn load(
                path: impl ::core::convert::AsRef<::std::path::Path>,
            ) -> ::core::result::Result<$crate::Blueprint<Self>, $crate::data::LoadError> {
                $crate::data::compiled::load(path.as_ref(), &::core::default::Default::default())
            }

            /// A machine with a random stream of its own.
            pub fn new() -> Self {
                Self($crate::Instance::new(Self::compiled()))
            }

            /// A machine whose rolls follow from `seed`.
            pub fn seeded(seed: u64) -> Self {
                Self($crate::Instance::seeded(Self::compiled(), seed))
            }

            /// A machine seeded from `rng`.
            pub fn from_rng<R: $crate::rand::Rng + ?::core::marker::Sized>(rng: &mut R) -> Self {
                Self($crate::Instance::from_rng(Self::compiled(), rng))
            }
        }

        impl ::core::default::Default for $name {
            fn default() -> Self {
                Self::new()
            }
        }

        impl ::core::convert::From<$crate::Instance<$name>> for $name {
            fn from(instance: $crate::Instance<Self>) -> Self {
                Self(instance)
            }
        }

        impl ::core::ops::Deref for $name {
            type Target = $crate::Instance<Self>;

            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }

        impl ::core::ops::DerefMut for $name {
            fn deref_mut(&mut self) -> &mut Self::Target {
                &mut self.0
            }
        }
    };
}
