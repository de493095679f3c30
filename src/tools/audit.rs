//! The log of requests for raw code: one line of JSON each.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::time::SystemTime;

use serde_json::Value;

use crate::base::error::{Error, Result};
use crate::query::code::policy::Policy;

/// A request that cannot be recorded is not answered.
pub fn record(policy: &Policy, mut entry: Value) -> Result<()> {
    const HINT: &str = "name a file that can be written with `--audit-log FILE`";
    let path = policy.audit_log.as_ref().ok_or_else(|| Error::new("there is no place for the audit log").hint(HINT))?;
    entry["time"] = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs().into();
    let append = || {
        path.parent().map(fs::create_dir_all).transpose()?;
        // One write, so that the lines of several servers do not mix.
        OpenOptions::new().create(true).append(true).open(path)?.write_all(format!("{entry}\n").as_bytes())
    };
    append().map_err(|cause| Error::file("write the audit log", path, cause).hint(HINT))
}
