//! Takes apart and classifies the paths of an indexed tree.
//!
//! Invariant: such a path is relative to the root and has `/` between folders on every platform. The root folder
//! itself is the empty string. Nothing here touches a disk.

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub fn extension(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

pub fn without_extension(path: &str) -> &str {
    let extension = extension(path);
    if extension.is_empty() {
        return path;
    }
    &path[..path.len() - extension.len() - ".".len()]
}

/// The folders that hold `path`, innermost first, ending with the root.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(parent(path)), |folder| if folder.is_empty() { None } else { Some(parent(folder)) })
}

/// The path that `relative` names when it is followed from `folder`, or `None` if it leaves the tree.
pub fn join(folder: &str, relative: &str) -> Option<String> {
    let mut path = folder.to_owned();
    for part in relative.split('/') {
        match part {
            "" | "." => {}
            ".." if path.is_empty() => return None,
            ".." => path.truncate(parent(&path).len()),
            _ => {
                if !path.is_empty() {
                    path.push('/');
                }
                path.push_str(part);
            }
        }
    }
    Some(path)
}

/// How many leading components two paths share.
pub fn shared_depth(a: &str, b: &str) -> usize {
    a.split('/').zip(b.split('/')).take_while(|(a, b)| a == b).count()
}

/// Whether the usual naming conventions mark this file as test code.
pub fn is_test(path: &str) -> bool {
    let is_pytest_support = without_extension(file_name(path)) == "conftest";
    is_in_test_folder(path) || is_pytest_support || is_runnable_test(path)
}

fn is_in_test_folder(path: &str) -> bool {
    parent(path).split('/').enumerate().any(|(depth, folder)| match folder {
        "tests" | "__tests__" | "testdata" => true,
        // Deeper down, these are as often a library's own package, such as `django/test`. Maven's layout is the exception.
        "test" | "spec" => depth == 0 || path.contains("src/test/") || is_in_dart_tests(path),
        "integration_test" | "test_driver" => is_in_dart_tests(path),
        _ => false,
    })
}

/// Each package of a Dart workspace has its own folder of tests, beside its `lib`.
fn is_in_dart_tests(path: &str) -> bool {
    extension(path) == "dart" && !parent(path).split('/').any(|folder| folder == "lib")
}

/// Whether a test runner would take this file, as opposed to one that only supports tests.
pub fn is_runnable_test(path: &str) -> bool {
    let folder = parent(path);
    let is_jest_test = folder.ends_with("__tests__");
    let is_cargo_test = extension(path) == "rs" && file_name(folder) == "tests";
    if is_jest_test || is_cargo_test {
        return true;
    }
    let stem = without_extension(file_name(path));
    let ends_with_any = |endings: &[&str]| endings.iter().any(|ending| stem.ends_with(ending));
    let is_snake_case_test =
        stem == "tests" || stem.starts_with("test_") || ends_with_any(&["_test", "_tests", "_unittest"]);
    // Each language's runners have their own rule, so `hitTest.ts` and `pod_spec.go` are no tests.
    match extension(path) {
        "go" | "dart" => stem.ends_with("_test"),
        "py" | "pyi" | "rs" => is_snake_case_test,
        "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" | "vue" | "svelte" => {
            is_snake_case_test || ends_with_any(&[".test", ".spec", "_spec", ".test-d"])
        }
        // Maven and Gradle run nothing that lies in `src/main`.
        _ if path.contains("src/main/") => false,
        "scala" => ends_with_any(&["Spec", "Suite", "Test", "Tests"]),
        _ => is_snake_case_test || ends_with_any(&[".test", ".spec", "_spec", "Test", "Tests"]),
    }
}

/// The folders that hold no part of a product, wherever they lie.
const AUXILIARY_FOLDERS: &str =
    "examples _examples benchmarks benches scripts docs fixtures __fixtures__ __mocks__ e2e";
/// The same, but only at the top of a project. Deeper down these also name parts of libraries, as in `com/example`.
const AUXILIARY_TOP_FOLDERS: &str = "example sample samples demo demos doc script bench benchmark perf fuzz tools \
    hack ci website playground migrations buildsrc build-logic xtask";

/// Whether a file is a test, script, example, benchmark, migration or the like, which no other project builds on.
pub fn is_auxiliary(path: &str) -> bool {
    let is_numbered = file_name(path).starts_with(|first: char| first.is_ascii_digit());
    let is_migration = is_numbered && file_name(parent(path)).to_ascii_lowercase().starts_with("migrat");
    is_test(path) || is_migration || is_in_auxiliary_folder(path)
}

/// Like [`is_auxiliary`], whatever the file itself is called.
pub fn is_in_auxiliary_folder(path: &str) -> bool {
    let is_among = |names: &str, folder: &str| names.split_whitespace().any(|name| name.eq_ignore_ascii_case(folder));
    let mut folders = parent(path).split('/');
    let is_at_top = folders.clone().next().is_some_and(|top| is_among(AUXILIARY_TOP_FOLDERS, top));
    is_at_top
        || is_in_test_folder(path)
        || is_vendored(path)
        || folders.any(|folder| folder.starts_with('.') || is_among(AUXILIARY_FOLDERS, folder))
}

/// The folder of a tree that holds its memories.
pub const MEMORY_FOLDER: &str = ".sdl-memory";

/// Whether a file is the note of a memory.
pub fn is_memory(path: &str) -> bool {
    path.strip_prefix(MEMORY_FOLDER).is_some_and(|rest| rest.starts_with('/'))
        && extension(path).eq_ignore_ascii_case("md")
        && !file_name(path).eq_ignore_ascii_case("readme.md")
}

/// Whether the file is in a folder that usually holds a copy of another project's code.
pub fn is_vendored(path: &str) -> bool {
    parent(path)
        .split('/')
        .any(|folder| matches!(folder, "vendor" | "_vendor" | "vendored" | "third_party" | "node_modules"))
}

/// Whether a file is a test or vendored code. Answers rank such files after the product's own.
pub fn is_secondary(path: &str) -> bool {
    is_test(path) || is_vendored(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn join_stays_inside_the_tree() {
        assert_eq!(join("a/b", "../c/./d.ts").as_deref(), Some("a/c/d.ts"));
        assert_eq!(join("a", "../../etc"), None);
    }

    #[test]
    fn test_files_are_told_from_test_support_libraries() {
        assert!(is_test("tests/app.py") && is_test("a/b.spec.ts") && is_test("x/y_test.go"));
        assert!(!is_test("django/test/client.py") && !is_test("src/contest.py"));
        assert!(is_test("CartTest.java") && !is_test("src/hitTest.ts") && !is_test("pod_spec.go"));
    }
}
