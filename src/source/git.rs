//! Finds a repository and runs the `git` program, the only reader of every layout (reftable, partial clones).
//!
//! Invariant: every command runs without the file system monitor, replacement refs and optional locks. So reading a
//! repository does not start its monitor, and equal commits read the same in every clone.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::OnceLock;
use std::{env, thread};

use super::database::Database;
use crate::base::error::{Error, Result};

pub struct Repository {
    /// The top of the work tree, or the git folder of a bare repository.
    pub root: PathBuf,
    pub has_work_tree: bool,
    pub(super) shallow: bool,
    pub(super) object_format: ObjectFormat,
    pub(super) objects_folder: PathBuf,
    /// It is opened on first use, and holds `None` if that fails.
    pub(super) database: OnceLock<Option<Database>>,
}

/// The hash function by which a repository names its objects.
#[derive(Clone, Copy)]
pub(super) enum ObjectFormat {
    Sha1,
    Sha256,
}

impl Repository {
    /// The repository that `folder` belongs to. A folder that git ignores belongs to none.
    pub(super) fn discover(folder: &Path) -> Result<Option<Self>> {
        // A plain folder must work where git is not installed.
        if env::var_os("GIT_DIR").is_none() && !folder.ancestors().any(looks_like_repository) {
            return Ok(None);
        }
        let mut repository = Self {
            root: folder.to_owned(),
            has_work_tree: false,
            shallow: false,
            object_format: ObjectFormat::Sha1,
            objects_folder: PathBuf::new(),
            database: OnceLock::new(),
        };
        // Git answers these with one line each.
        let answers = repository.text(&[
            "rev-parse",
            "--is-inside-work-tree",
            "--is-shallow-repository",
            "--show-object-format",
            "--git-path",
            "objects",
            "--show-cdup",
        ])?;
        let mut answers = answers.lines();
        repository.has_work_tree = answers.next() == Some("true");
        repository.shallow = answers.next() == Some("true");
        if answers.next() == Some("sha256") {
            repository.object_format = ObjectFormat::Sha256;
        }
        repository.objects_folder = folder.join(answers.next().unwrap_or_default());
        if !repository.has_work_tree {
            repository.root = repository.text(&["rev-parse", "--absolute-git-dir"])?.into();
            return Ok(Some(repository));
        }
        let levels_below_top = answers.next().unwrap_or("").matches("../").count();
        if levels_below_top > 0 && repository.run(&["check-ignore", "-q", "."], &[])?.status.success() {
            return Ok(None);
        }
        repository.root = folder.ancestors().nth(levels_below_top).unwrap_or(folder).to_owned();
        Ok(Some(repository))
    }

    /// The folder with this work tree's `HEAD`, and the one with the branches. They differ for a linked work tree.
    pub(super) fn git_folders(&self) -> Result<Vec<PathBuf>> {
        let answers = self.text(&["rev-parse", "--git-dir", "--git-common-dir"])?;
        let mut folders: Vec<PathBuf> = answers.lines().map(|folder| self.root.join(folder)).collect();
        folders.dedup();
        Ok(folders)
    }

    /// Runs git with `input` as its standard input. It fails only if git cannot be run at all.
    fn run(&self, args: &[&str], input: &[u8]) -> Result<Output> {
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
            .map_err(cannot_run)?;
        if input.is_empty() {
            return child.wait_with_output().map_err(cannot_run);
        }
        // Git answers while it reads, so one thread writes while this one drains the output.
        let mut stdin = child.stdin.take().expect("it is piped");
        thread::scope(|scope| {
            // If git stops reading, its exit status tells why.
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().map_err(cannot_run)
        })
    }

    /// The standard output of a command that must succeed.
    pub(super) fn bytes(&self, args: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        let output = self.run(args, input)?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let complaint = String::from_utf8_lossy(&output.stderr);
        Err(Error::system(format!("`git {}` failed: {}", args.join(" "), complaint.trim())))
    }

    /// Like [`Self::bytes`], as text without the final line end.
    pub(super) fn text(&self, args: &[&str]) -> Result<String> {
        let output = self.bytes(args, &[])?;
        Ok(String::from_utf8_lossy(&output).trim_end_matches('\n').to_owned())
    }

    /// The output of a command whose failure means "there is none".
    pub(super) fn answer(&self, args: &[&str]) -> Result<Option<String>> {
        let output = self.run(args, &[])?;
        if !output.status.success() {
            return Ok(None);
        }
        Ok(Some(String::from_utf8_lossy(&output.stdout).trim_end().to_owned()))
    }
}

/// Whether `folder` seems to be the top of a work tree, or a bare repository.
fn looks_like_repository(folder: &Path) -> bool {
    folder.join(".git").exists() || (folder.join("HEAD").is_file() && folder.join("objects").is_dir())
}

fn cannot_run(cause: io::Error) -> Error {
    Error::system(format!("cannot run git: {cause}"))
        .hint("install git 2.30 or newer, and put it on the PATH")
        .caused_by(cause)
}
