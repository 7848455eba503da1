//! State machines for games.
#![no_std]
