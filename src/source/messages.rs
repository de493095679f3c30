//! Reads the messages of a commit and its ancestors.
//!
//! Invariant: fields are divided by zero bytes, which git does not allow in a message, so no message can pose as another.

use super::Repository;

const MAX_COMMITS: usize = 50_000;
/// Prints the id, the parents, the author, the date and the text, each between zero bytes.
const FORMAT: &str = "--format=%x00%H%x00%P%x00%an%x00%aI%x00%B%x00";
/// Git prints a line of its own before those five.
const FIELDS_PER_COMMIT: usize = 6;

pub struct Message {
    pub commit: String,
    /// How many parents the commit has.
    pub parents: usize,
    pub author: String,
    /// The author's date, as in RFC 3339.
    pub date: String,
    pub text: String,
}

impl Message {
    fn from_fields(fields: &[&str; FIELDS_PER_COMMIT]) -> Self {
        let [_, commit, parents, author, date, text] = *fields;
        Self {
            commit: commit.into(),
            parents: parents.split_whitespace().count(),
            author: author.into(),
            date: date.into(),
            text: text.into(),
        }
    }
}

impl Repository {
    /// The messages of `commit` and its ancestors, the newest first and each before its parents.
    pub fn messages(&self, commit: &str) -> Option<Vec<Message>> {
        let limit = format!("--max-count={MAX_COMMITS}");
        let listed = self.text(&["rev-list", "--date-order", "--encoding=UTF-8", &limit, FORMAT, commit, "--"]).ok()?;
        let fields: Vec<&str> = listed.split('\0').collect();
        let (commits, _) = fields.as_chunks();
        Some(commits.iter().map(Message::from_fields).collect())
    }

    /// The commit and the value of each trailer called `key`, in the commits that `head` has and `base` lacks. There are
    /// none if this clone lacks either.
    pub fn trailers(&self, key: &str, base: &str, head: &str) -> Vec<(String, String)> {
        let format = format!("--format=%x00%H%x00%(trailers:key={key},valueonly,unfold)%x00");
        let limit = format!("--max-count={MAX_COMMITS}");
        let range = format!("{base}..{head}");
        let listed = self.text(&["rev-list", "--encoding=UTF-8", &limit, &format, "--end-of-options", &range, "--"]);
        let listed = listed.unwrap_or_default();
        let fields: Vec<&str> = listed.split('\0').collect();
        let mut trailers = Vec::new();
        for [_, commit, values] in fields.as_chunks().0 {
            trailers.extend(values.lines().map(|value| (commit.to_string(), value.to_owned())));
        }
        trailers
    }

    /// Gives a test of whether this clone can tell cheaply which files a commit changed.
    pub fn knows_changes(&self) -> impl Fn(&Message) -> bool {
        let has_trees = self.has_trees();
        move |message| {
            // A commit at the edge of a shallow clone also has no parents, and seems to add every file.
            let is_first_commit = message.parents == 0 && !self.shallow;
            has_trees && (message.parents == 1 || is_first_commit)
        }
    }
}
