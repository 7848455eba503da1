//! State data whose loss, leak or mix-up a test can see.

use std::cell::Cell;

thread_local! {
    static LIVE_TOKENS: Cell<isize> = const { Cell::new(0) };
}

/// Counts how many of its kind are alive on this thread.
#[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(from = "u64")]
pub struct Token(u64);

impl Token {
    pub fn live() -> isize {
        LIVE_TOKENS.get()
    }

    /// Changes the value, so that a trace shows data that was lost or mixed up.
    pub fn bump(&mut self) -> u64 {
        self.0 += 1;
        self.0
    }
}

impl From<u64> for Token {
    fn from(value: u64) -> Token {
        LIVE_TOKENS.set(LIVE_TOKENS.get() + 1);
        Token(value)
    }
}

impl Clone for Token {
    fn clone(&self) -> Token {
        Token::from(self.0)
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        LIVE_TOKENS.set(LIVE_TOKENS.get() - 1);
    }
}
