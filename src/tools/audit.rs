//! Keeps the log of requests for raw code, with one line of JSON for each.
//!
//! Invariant: a request that cannot be recorded is not answered.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;
use std::time::SystemTime;

use serde_json::Value;

use crate::base::error::{Error, Result};
use crate::query::code::policy::Policy;

const HINT: &str = "name a file that can be written with `--audit-log FILE`";

/// Adds `entry` to the log, with the time.
pub fn record(policy: &Policy, mut entry: Value) -> Result<()> {
    let Some(path) = &policy.audit_log else {
        return Err(Error::usage("there is no place for the audit log").hint(HINT));
    };
    entry["time"] = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs().into();
    append(path, &entry).map_err(|cause| Error::file("write the audit log", path, cause).hint(HINT))
}

fn append(path: &Path, entry: &Value) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    let mut log = OpenOptions::new().create(true).append(true).open(path)?;
    // The line goes out in one write, so that the lines of several servers do not mix.
    log.write_all(format!("{entry}\n").as_bytes())
}
