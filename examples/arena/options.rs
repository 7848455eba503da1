//! The command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub const USAGE: &str = "\
usage: arena [--agents N] [--machines FOLDER] [--headless [--ticks N]]

  --agents N         how many monsters there are (default 300)
  --machines FOLDER  where the XML machines are (default examples/machines)
  --headless         run every kind with no window, and print what it did
  --ticks N          how many ticks each kind gets then (default 600)";

const MAX_COUNT: usize = 1_000_000;

#[derive(Debug)]
pub struct Options {
    pub agents: usize,
    pub machines: PathBuf,
    pub is_headless: bool,
    pub ticks: usize,
}

impl Options {
    pub fn parse(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Self, String> {
        let machines = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/machines");
        let mut options = Self { agents: 300, machines, is_headless: false, ticks: 600 };
        let mut arguments = arguments.into_iter().map(Into::into);
        while let Some(flag) = arguments.next() {
            let flag = flag.to_string_lossy();
            let mut value = || arguments.next().ok_or_else(|| format!("`{flag}` needs a value"));
            match &*flag {
                "--agents" => options.agents = count(&flag, &value()?)?,
                "--ticks" => options.ticks = count(&flag, &value()?)?,
                "--machines" => options.machines = value()?.into(),
                "--headless" => options.is_headless = true,
                _ => return Err(format!("unknown option `{flag}`")),
            }
        }
        Ok(options)
    }
}

fn count(flag: &str, text: &OsString) -> Result<usize, String> {
    let text = text.to_string_lossy();
    let count = text.parse().ok().filter(|count| (1..=MAX_COUNT).contains(count));
    count.ok_or_else(|| format!("`{flag}` takes a whole number from 1 to {MAX_COUNT}, not `{text}`"))
}

#[test]
fn bad_options_are_named() {
    let error = |line: &str| Options::parse(line.split(' ')).unwrap_err();
    assert_eq!(error("--agent 5"), "unknown option `--agent`");
    assert_eq!(error("--headless --ticks"), "`--ticks` needs a value");
    assert_eq!(error("--agents 0"), "`--agents` takes a whole number from 1 to 1000000, not `0`");
}
