//! Knows Ruby's standard library, and reads which gems a project needs from its `Gemfile`, lock file and gemspecs.
//!
//! Invariant: nothing is run. A `Gemfile` or a gemspec says only what it spells out as literals.

use rustc_hash::FxHashSet;

use super::RUBY;

use crate::base::paths;
use crate::semantics::extract::{Node, children};
use crate::semantics::frameworks::ruby::syntax::literal;

/// What comes with Ruby, as default or bundled gems too. A name with a slash stands for itself and what is below it.
const STANDARD: &str = "English abbrev base64 benchmark bigdecimal bundler cgi complex continuation coverage csv date \
    dbm debug delegate did_you_mean digest drb enumerator erb error_highlight etc expect fcntl fiber fiddle fileutils \
    find forwardable gdbm getoptlong io/console io/nonblock io/wait ipaddr irb json kconv logger matrix minitest mkmf \
    monitor mutex_m net/ftp net/http net/https net/imap net/pop net/protocol net/smtp nkf objspace observer open-uri \
    open3 openssl optionparser optparse ostruct pathname power_assert pp prettyprint prime prism pstore psych pty racc \
    rake random/formatter rational rbconfig rbs rdoc readline reline resolv resolv-replace rexml rinda ripper rss \
    ruby2_keywords rubygems securerandom set shellwords singleton socket stringio strscan syntax_suggest syslog \
    tempfile test/unit thread time timeout tmpdir tracer tsort un unicode_normalize uri weakref win32/registry \
    win32ole yaml zlib";

/// The gems that the gem `rails` consists of.
const PARTS_OF_RAILS: &str = "actioncable actioncontroller actiondispatch actionmailbox actionmailer actionpack \
    actiontext actionview activejob activemodel activerecord activestorage activesupport arel";

pub fn is_standard(specifier: &str) -> bool {
    let specifier = paths::without_extension(specifier);
    let is_below = |rest: &str| rest.is_empty() || rest.starts_with('/');
    STANDARD.split(' ').any(|library| specifier.strip_prefix(library).is_some_and(is_below))
}

pub fn is_project_file(file_name: &str) -> bool {
    is_lock(file_name) || matches!(file_name, "Gemfile" | "gems.rb") || file_name.ends_with(".gemspec")
}

fn is_lock(file_name: &str) -> bool {
    matches!(file_name, "Gemfile.lock" | "gems.locked")
}

/// Says why a manifest cannot be understood.
pub fn check(file_name: &str, text: &str) -> Result<(), String> {
    if is_lock(file_name) {
        return match text.lines().position(|line| line.starts_with("<<<<<<<")) {
            Some(index) => Err(format!("line {}: a merge conflict", index + 1)),
            None => Ok(()),
        };
    }
    let Some(tree) = RUBY.parse(text) else { return Err("it is too complex to parse".to_owned()) };
    if !tree.has_errors {
        return Ok(());
    }
    match tree.root().descendants().find(|node| node.kind() == "ERROR") {
        Some(error) => Err(format!("line {}: a syntax error", error.line())),
        None => Err("a syntax error".to_owned()),
    }
}

/// What the manifests of a tree say.
#[derive(Default)]
pub struct Gems {
    /// The folders that the tree's own gems put on the load path.
    pub load_path: Vec<String>,
    /// The names that the declared gems are likely to be required by, as [`letters`] gives them.
    declared: FxHashSet<String>,
    /// The names of the tree's own gems, likewise.
    own: FxHashSet<String>,
}

impl Gems {
    pub fn new(project_files: &[(&str, &str)]) -> Self {
        let mut gems = Self::default();
        for &(path, text) in project_files {
            if is_lock(paths::file_name(path)) {
                gems.read_lock(text);
            } else if let Some(tree) = RUBY.parse(text) {
                gems.read_script(path, tree.root());
            }
        }
        gems
    }

    /// A lock file lists each gem, and what that needs in turn, on indented lines that go on with a version.
    fn read_lock(&mut self, text: &str) {
        for line in text.lines().filter(|line| line.starts_with("    ")) {
            if let Some(name) = line.split_whitespace().next() {
                self.declare(name);
            }
        }
    }

    fn read_script(&mut self, path: &str, root: Node) {
        let mut require_paths = Vec::new();
        for node in root.descendants() {
            let method = node.text_of("method");
            if method == "gem" || (method.starts_with("add_") && method.ends_with("_dependency")) {
                self.read_dependency(node);
            } else if node.kind() == "assignment" && node.text_of("left").contains(".require_path") {
                let strings = node.descendants().filter(|part| part.kind() == "string_content");
                require_paths.extend(strings.map(Node::text));
            }
        }
        // A gem that is only a test's fixture or a vendored copy does not stand in for the real one.
        if !path.ends_with(".gemspec") || paths::is_secondary(path) || path.contains("fixtures/") {
            return;
        }
        self.own.insert(letters(paths::without_extension(paths::file_name(path))));
        if require_paths.is_empty() {
            require_paths.push("lib");
        }
        self.load_path.extend(require_paths.iter().filter_map(|folder| paths::join(paths::parent(path), folder)));
    }

    /// Reads `gem "rubyzip", require: "zip"`.
    fn read_dependency(&mut self, call: Node) {
        let arguments = call.field("arguments");
        if let Some(name) = arguments.and_then(Node::first) {
            // Generated gemspecs write `"rake".freeze`.
            self.declare(literal(name.field("receiver").unwrap_or(name)).unwrap_or(""));
        }
        for option in children(arguments).filter(|option| option.text_of("key").ends_with("require")) {
            let files = option.descendants().filter(|part| part.kind() == "string_content");
            self.declared.extend(files.map(|file| letters(file.text())));
        }
    }

    fn declare(&mut self, gem: &str) {
        self.declared.insert(letters(gem));
        // `rubyzip` is required as `zip`, and `rspec-rails` needs `rspec`.
        let without_language = gem.trim_start_matches("ruby").trim_start_matches(['-', '_']);
        self.declared.insert(letters(without_language));
        self.declared.insert(letters(without_language.split('-').next().unwrap_or(gem)));
        match gem {
            "rails" => self.declared.extend(PARTS_OF_RAILS.split(' ').map(str::to_owned)),
            "railties" => self.declared.extend(["rails".to_owned()]),
            "actionpack" => self.declared.extend(["actioncontroller".to_owned(), "actiondispatch".to_owned()]),
            _ => {}
        }
    }

    /// Whether a declared gem brings `specifier`. The longest name decides, so `shop/cart` can be a dependency of the
    /// tree's own gem `shop`.
    pub fn is_dependency(&self, specifier: &str) -> bool {
        let specifier = specifier.trim_end_matches(".rb");
        for name in [specifier].into_iter().chain(paths::folders_above(specifier)).map(letters) {
            if name.is_empty() || self.own.contains(&name) {
                return false;
            }
            if self.declared.contains(&name) {
                return true;
            }
        }
        false
    }
}

/// Gives `activesupport` for both `activesupport` and `active_support`, and `rackmini` for `rack/mini`.
fn letters(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase()).collect()
}
