//! Runs the `git` program, the only reader of every repository layout (reftable, partial clones).

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::OnceLock;

use super::database::Database;
use crate::base::error::{Error, Result};

pub struct Repository {
    /// The top of the work tree, or the git folder of a bare repository.
    pub root: PathBuf,
    pub has_work_tree: bool,
    pub(super) shallow: bool,
    pub(super) sha256: bool,
    pub(super) objects_folder: PathBuf,
    pub(super) database: OnceLock<Option<Database>>,
}

impl Repository {
    /// The repository that `folder` belongs to. A folder that git ignores belongs to none.
    pub(super) fn discover(folder: &Path) -> Result<Option<Self>> {
        let looks_like_git = |folder: &Path| {
            folder.join(".git").exists() || folder.join("HEAD").is_file() && folder.join("objects").is_dir()
        };
        if std::env::var_os("GIT_DIR").is_none() && !folder.ancestors().any(looks_like_git) {
            return Ok(None);
        }
        let mut repository = Self {
            root: folder.to_owned(),
            has_work_tree: false,
            shallow: false,
            sha256: false,
            objects_folder: PathBuf::new(),
            database: OnceLock::new(),
        };
        let facts = repository.text(&[
            "rev-parse",
            "--is-inside-work-tree",
            "--is-shallow-repository",
            "--show-object-format",
            "--git-path",
            "objects",
            "--show-cdup",
        ])?;
        let mut facts = facts.lines();
        repository.has_work_tree = facts.next() == Some("true");
        repository.shallow = facts.next() == Some("true");
        repository.sha256 = facts.next() == Some("sha256");
        repository.objects_folder = folder.join(facts.next().unwrap_or_default());
        if !repository.has_work_tree {
            repository.root = repository.text(&["rev-parse", "--absolute-git-dir"])?.into();
            return Ok(Some(repository));
        }
        let levels = facts.next().unwrap_or("").matches("../").count();
        if levels > 0 && repository.run(&["check-ignore", "-q", "."], &[])?.status.success() {
            return Ok(None);
        }
        repository.root = folder.ancestors().nth(levels).unwrap_or(folder).to_owned();
        Ok(Some(repository))
    }

    pub(super) fn run(&self, args: &[&str], input: &[u8]) -> Result<Output> {
        let failed = |cause: std::io::Error| {
            Error::new(format!("cannot run git: {cause}")).hint("install git 2.30 or newer, and put it on the PATH")
        };
        let mut child = Command::new("git")
            .current_dir(&self.root)
            // A file system monitor is a program that the repository's own config names.
            .args(["-c", "core.fsmonitor=false"])
            // Replacement refs are local, and would make equal commits index differently.
            .args(["--no-replace-objects", "--no-optional-locks"])
            .args(args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(failed)?;
        let stdin = child.stdin.take();
        std::thread::scope(|scope| {
            if let Some(mut stdin) = stdin.filter(|_| !input.is_empty()) {
                // If git stops reading, its exit status tells why.
                scope.spawn(move || stdin.write_all(input));
            }
            child.wait_with_output().map_err(failed)
        })
    }

    /// The standard output of a command that must succeed.
    pub(super) fn bytes(&self, args: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        let output = self.run(args, input)?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let said = String::from_utf8_lossy(&output.stderr);
        Err(Error::new(format!("`git {}` failed: {}", args.join(" "), said.trim())))
    }

    pub(super) fn text(&self, args: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(args, &[])?).trim_end_matches('\n').to_owned())
    }

    /// The output of a command whose failure means "there is none".
    pub(super) fn answer(&self, args: &[&str]) -> Result<Option<String>> {
        let output = self.run(args, &[])?;
        let text = String::from_utf8_lossy(&output.stdout);
        Ok(output.status.success().then(|| text.trim_end().to_owned()))
    }
}
