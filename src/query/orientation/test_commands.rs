//! Finds the commands that run a project's tests.
//!
//! Invariant: a command is quoted from a script, a guide or a workflow of the tree. None is made up from a runner's name.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use super::manifests::Manifest;
use super::{Declared, Tree, pattern};
use crate::base::error::Result;
use crate::base::ids::FilePath;
use crate::base::{paths, text};

const MAX_COMMAND_CHARS: usize = 100;
/// Only so many lines of a file are searched, and none that is longer than this.
const MAX_LINES: usize = 2000;
const MAX_LINE_BYTES: usize = 500;
/// The arguments that still run the whole suite.
const PLAIN_ARGUMENTS: &str = "./... --all --workspace --verbose -v tests tests/";

/// The commands that run the same tests: words that mark them, and the extensions of those tests.
const FAMILIES: [(&str, &str); 8] = [
    ("rspec rails rake", "rb"),
    ("package.json deno npm yarn bun vitest jest mocha playwright", "js jsx ts tsx mjs cjs"),
    ("composer php pest", "php"),
    ("py tox nox unittest", "py"),
    ("cargo", "rs"),
    ("mvn", "java kt"),
    ("gradle", "java kt"),
    ("go", "go"),
];

/// A command that runs tests, and its arguments up to the end of the line or of the quoted code.
static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
    let before = r"(?:^\s*(?:[-$@>] ?)?(?:(?:run|script|commands?) ?[:=] *)?|`|&& )(?:[A-Z_]+=\S* )*";
    let launcher = r"(?:(?:uv|poetry|pdm|hatch|pipenv) run |bundle exec |npx |(?:python3?|coverage run) (?:-m )?)?";
    let programs = [
        r"pytest|tox|nox|unittest|vitest|jest|mocha|ctest|(?:vendor/)?(?:bin/)?(?:phpunit|pest|rspec)",
        r"(?:\S*/)?(?:manage\.py|rails|rake|artisan) (?:test|spec)|php (?:artisan test|\S*phpunit)|\S*runtests\.py",
        r"(?:go|cargo|dotnet|swift|dart|flutter|deno|mix|zig build|bazel|meson|composer|playwright) test",
        r"cargo nextest run|(?:npm|pnpm|yarn|bun)(?: run)? test",
        r"(?:mvnw?|gradlew?|sbt)(?: [-\w:=.+]+)*? \+?(?:test|verify|check|build)",
    ];
    let command = format!(r"{launcher}(?:\./)?(?:{})", programs.join("|"));
    pattern(&format!(r"{before}({command})((?: [^`#|;&)\\]*)?)(?:$|[`#|;&)\\])"))
});
/// The start of a rule for tests in a Makefile, a justfile or a Taskfile.
static RULE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^(?:  )?(tests?) ?:(?:[^=]|$)"));

struct Found<'t> {
    /// How many of its arguments may select only some tests.
    narrowing: usize,
    text: String,
    source: &'t FilePath,
}

/// The best command of each family, first those for the most of the `tests`.
pub(super) fn commands(tree: &Tree, manifests: &[Manifest], tests: &[&str]) -> Result<Vec<Declared>> {
    let mut best = BTreeMap::<Option<usize>, Found>::new();
    let scripts =
        manifests.iter().filter_map(|manifest| Some((family(paths::file_name(&manifest.path)), script(manifest)?)));
    let quoted = quoted(tree)?.into_iter().map(|found| (family(&found.text), found));
    for (family, found) in scripts.chain(quoted) {
        if best.get(&family).is_none_or(|known| found.narrowing < known.narrowing) {
            best.insert(family, found);
        }
    }
    let mut best = Vec::from_iter(best);
    best.sort_by_cached_key(|(family, _)| {
        let runs =
            |path: &&&str| family.is_none_or(|it| FAMILIES[it].1.split(' ').any(|end| end == paths::extension(path)));
        Reverse(tests.iter().filter(runs).count())
    });
    let mut commands = rules(tree)?;
    // A rule runs the whole suite, so beside one a command for a part of it only misleads.
    if !commands.is_empty() {
        best.retain(|(_, found)| found.narrowing == 0);
    }
    for (_, Found { text, source, .. }) in best {
        commands.push(Declared { text: text::clip(text::collapse(&text), MAX_COMMAND_CHARS), source: source.clone() });
    }
    Ok(commands)
}

/// The position in [`FAMILIES`] of a command, or of the scripts of the manifest of this name.
fn family(command: &str) -> Option<usize> {
    FAMILIES.iter().position(|(marks, _)| marks.split(' ').any(|mark| command.contains(mark)))
}

fn script(manifest: &Manifest) -> Option<Found<'_>> {
    let is_for_tests = |name: &str| name == "test" || name.starts_with("test:");
    let scripts =
        manifest.scripts.iter().filter(|(name, run)| is_for_tests(name) && !run.contains("no test specified"));
    let (name, command) = scripts.min_by_key(|(name, _)| name != "test")?;
    Some(Found { narrowing: usize::from(name != "test"), text: format!("{name} = {command}"), source: &manifest.path })
}

/// The rules for tests of make and its like, as the commands that run them.
fn rules(tree: &Tree) -> Result<Vec<Declared>> {
    let runner = |path: &str| match path {
        "Makefile" | "GNUmakefile" => Some("make"),
        "justfile" | "Justfile" => Some("just"),
        "Taskfile.yml" | "Taskfile.yaml" => Some("task"),
        _ => None,
    };
    let mut rules = Vec::new();
    for path in tree.nearest(|path| runner(path).is_some()) {
        if let (Some(program), Some(rule)) = (runner(tree.within(path)), RULE.captures(&tree.text(path)?)) {
            rules.push(Declared { text: format!("{program} {}", &rule[1]), source: path.clone() });
        }
    }
    Ok(rules)
}

/// The commands that guides, scripts and workflows spell out, in that order.
fn quoted<'t>(tree: &'t Tree) -> Result<Vec<Found<'t>>> {
    let mut sources = tree.nearest(|path| rank_as_source(path).is_some());
    sources.sort_by_key(|path| rank_as_source(tree.within(path)));
    let mut found = Vec::new();
    for source in sources {
        let text = tree.text(source)?;
        let lines = text.lines().take(MAX_LINES).filter(|line| line.len() < MAX_LINE_BYTES);
        for command in lines.filter_map(|line| COMMAND.captures(line)) {
            let arguments = command[2].trim_end();
            let is_plain = |argument: &&str| PLAIN_ARGUMENTS.split(' ').any(|plain| plain == *argument);
            // A build runs the tests too, but says so less plainly.
            let narrowing = arguments.split_whitespace().filter(|argument| !is_plain(argument)).count()
                + usize::from(command[1].ends_with("build"));
            // Prose puts the names of libraries in quotes too, and a setting may be named after its runner.
            let is_name =
                command[0].starts_with('`') && arguments.is_empty() && matches!(&command[1], "mocha" | "unittest");
            if !is_name && !arguments.starts_with(" =") {
                found.push(Found { narrowing, text: format!("{}{arguments}", &command[1]), source });
            }
        }
    }
    Ok(found)
}

/// Whether a file may quote the command, and how soon it is asked. The path starts at the described folder.
fn rank_as_source(path: &str) -> Option<u8> {
    let stem = paths::without_extension(paths::file_name(path)).to_lowercase();
    let is_guide = matches!(stem.as_str(), "agents" | "claude" | "contributing" | "readme" | "development" | "testing");
    let is_workflow = path.starts_with(".github/workflows/") || path.starts_with(".circleci/");
    match paths::parent(path) {
        "" | ".github" | "docs" if is_guide => Some(0),
        folder if folder.matches('/').count() < 2 && paths::file_name(path) == "test.sh" => Some(1),
        _ if is_workflow && (stem.contains("test") || stem == "ci") => Some(2),
        _ if is_workflow || matches!(path, ".gitlab-ci.yml" | ".travis.yml" | "tox.ini") => Some(3),
        "tests" | "test" if is_guide => Some(3),
        _ => None,
    }
}
