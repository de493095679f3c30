//! The one error type of sdl. It says what kind of fault happened, what failed, and what to do about it.
//!
//! Invariant: `message` is complete by itself and already quotes the cause, because people and models see only the
//! message and the hint. The cause is also kept as a value, for the log and for code that must tell causes apart.

use std::fmt;
use std::io;
use std::path::Path;
use std::sync::Arc;

/// Any error, or any text, that led to an [`Error`].
pub type Cause = Box<dyn std::error::Error + Send + Sync>;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Where a fault lies, and so who can mend it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum ErrorKind {
    /// The request cannot be carried out as it stands: a wrong argument, an unknown symbol, an index not yet built.
    Usage,
    /// Something that sdl was given to read is not valid: `sdl.toml`, a SCIP file, a memory, a model.
    Input,
    /// A shard, manifest, ref or archive is missing, or is not what its name says.
    DamagedStore,
    /// A remote, a model hub or a language model's endpoint failed or refused.
    Network,
    /// This machine refused: a full disk, a missing permission, a `git` that does not run.
    System,
    /// sdl itself has a fault.
    Internal,
}

#[derive(Debug, Clone)]
pub struct Error {
    pub kind: ErrorKind,
    /// What failed, and on what.
    pub message: String,
    /// What to do next.
    pub hint: Option<String>,
    /// The same facts for a program to read, where a tool promises fields.
    pub details: Option<Box<serde_json::Value>>,
    /// The error of a library or of an earlier step that led to this one.
    pub cause: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

impl Error {
    pub fn of_kind(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), hint: None, details: None, cause: None }
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self::of_kind(ErrorKind::Usage, message)
    }

    pub fn input(message: impl Into<String>) -> Self {
        Self::of_kind(ErrorKind::Input, message)
    }

    pub fn damaged_store(message: impl Into<String>) -> Self {
        Self::of_kind(ErrorKind::DamagedStore, message)
    }

    pub fn network(message: impl Into<String>) -> Self {
        Self::of_kind(ErrorKind::Network, message)
    }

    pub fn system(message: impl Into<String>) -> Self {
        Self::of_kind(ErrorKind::System, message)
    }

    pub fn internal(message: impl Into<String>) -> Self {
        Self::of_kind(ErrorKind::Internal, message)
    }

    /// A failed operation on a file. `action` is the verb of "cannot … PATH".
    pub fn file(action: &str, path: &Path, cause: impl Into<Cause>) -> Self {
        let cause = cause.into();
        Self::system(format!("cannot {action} {}: {cause}", path.display())).caused_by(cause)
    }

    /// A failed write to standard output.
    pub fn output(cause: io::Error) -> Self {
        Self::system(format!("cannot write the output: {cause}")).caused_by(OutputError(cause))
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    pub fn caused_by(mut self, cause: impl Into<Cause>) -> Self {
        self.cause = Some(Arc::from(cause.into()));
        self
    }

    /// Whether the reader of standard output went away, as `head` does. That ends a command quietly.
    pub fn is_closed_pipe(&self) -> bool {
        let Some(cause) = &self.cause else { return false };
        cause.downcast_ref::<OutputError>().is_some_and(|output| output.0.kind() == io::ErrorKind::BrokenPipe)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        if let Some(hint) = &self.hint {
            write!(f, "\nhint: {hint}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.cause.as_deref()?)
    }
}

/// Marks an I/O error as one of standard output. A closed pipe anywhere else, such as to `git`, is a real failure.
#[derive(Debug)]
struct OutputError(io::Error);

impl fmt::Display for OutputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for OutputError {}

/// The text of an error followed by that of each of its causes, where a library often says what really went wrong.
pub fn with_causes(error: &dyn std::error::Error) -> String {
    let mut text = error.to_string();
    let mut next = error.source();
    while let Some(cause) = next {
        text += &format!(": {cause}");
        next = cause.source();
    }
    text
}

#[cfg(test)]
mod tests {
    use std::error::Error as _;

    use super::*;

    #[test]
    fn an_error_keeps_its_kind_and_its_cause() {
        let error = Error::file("read", Path::new("a.py"), io::Error::from(io::ErrorKind::PermissionDenied));
        assert_eq!(error.kind, ErrorKind::System);
        assert_eq!(error.message, "cannot read a.py: permission denied");
        let cause = error.source().unwrap().downcast_ref::<io::Error>().unwrap();
        assert_eq!(cause.kind(), io::ErrorKind::PermissionDenied);
    }

    #[test]
    fn only_a_closed_standard_output_ends_a_command_quietly() {
        let closed = || io::Error::from(io::ErrorKind::BrokenPipe);
        assert!(Error::output(closed()).is_closed_pipe());
        assert!(!Error::output(io::ErrorKind::StorageFull.into()).is_closed_pipe());
        assert!(!Error::system("git stopped").caused_by(closed()).is_closed_pipe());
    }
}
