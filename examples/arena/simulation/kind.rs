//! The kinds of machine that the player chooses among.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Deterministic,
    Probabilistic,
    Inertial,
    Stack,
    Concurrent,
    Fuzzy,
}

impl Kind {
    pub const ALL: [Self; 6] =
        [Self::Deterministic, Self::Probabilistic, Self::Inertial, Self::Stack, Self::Concurrent, Self::Fuzzy];

    pub fn name(self) -> &'static str {
        ["deterministic", "probabilistic", "inertial", "stack-based", "concurrent", "fuzzy"][self as usize]
    }

    /// Its XML machine. The format has no fuzzy kind.
    pub fn file(self) -> Option<&'static str> {
        ["classic.xml", "probabilistic.xml", "inertial.xml", "stack.xml", "concurrent.xml"].get(self as usize).copied()
    }
}
