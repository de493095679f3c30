//! Tells whether a package that the repository lacks is the platform's, or comes with a declared dependency.
//!
//! A library's group is seldom exactly its package, and nothing in the repository lists a library's packages. So an
//! import counts as a dependency's if it has the same publisher as a declared artifact, or a telling word of its name.
//!
//! Invariant: an import for which the build files give no such reason stays unresolved.

use rustc_hash::FxHashSet;

use super::build::Artifact;

/// The packages of the JDK, of Kotlin, of Scala and of Android. Other parts of `javax` and `com.sun` are libraries.
const STANDARD: &str = "java jdk sun kotlin scala \
    android dalvik kotlinx.cinterop platform org.ietf.jgss org.w3c.dom org.xml.sax \
    org.xmlpull com.sun.java com.sun.jdi com.sun.management com.sun.net com.sun.nio com.sun.security com.sun.source \
    com.sun.tools javax.accessibility javax.annotation.processing javax.crypto javax.imageio javax.lang \
    javax.management javax.microedition.khronos javax.naming javax.net javax.print javax.rmi javax.script \
    javax.security javax.smartcardio javax.sound javax.sql javax.swing javax.tools javax.transaction.xa javax.xml";
/// The libraries whose packages lie inside those above.
const NOT_STANDARD: &str = "android.arch android.databinding android.support javax.xml.bind javax.xml.soap javax.xml.ws \
    scala.meta scala.scalajs scala.swing scala.xml";

/// The starts of packages that many publishers share, so that only the next name tells them apart.
const SHARED_ROOTS: &str = "com.github com.gitlab com.google com.squareup io.github net.sf net.sourceforge org.apache \
    org.codehaus org.eclipse";
/// Words that do not tell one library from another.
const COMMON_WORDS: &str = "android annotation annotations apache api app client com common commons core dev eclipse \
    ext github google impl io java jvm kotlin lib library me model net org plugin runtime sdk server service test \
    testing tools ui util utils";
/// How many leading names of a package are compared with the words of artifacts.
const TELLING_NAMES: usize = 3;

pub fn is_standard(path: &str) -> bool {
    let is_among = |packages: &str| packages.split_whitespace().any(|package| is_inside(path, package));
    is_among(STANDARD) && !is_among(NOT_STANDARD)
}

/// Whether a dotted path is `package` or something in it.
fn is_inside(path: &str, package: &str) -> bool {
    path.strip_prefix(package).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Whether a package is surely that of a library: it is in the library's group, or is named after the library under the
/// same domain, as `com.google.gson` is after `com.google.code.gson:gson`.
pub fn is_package_of(package: &str, library: &Artifact) -> bool {
    let has_same_domain = package.split('.').take(2).eq(library.group.split('.').take(2));
    is_inside(package, &library.group)
        || (has_same_domain && package.split('.').nth(2).is_some_and(|name| name == library.name))
}

/// Each start of a dotted path, longest first: `a.b.c`, `a.b` and `a`.
pub fn prefixes(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| path.rsplit_once('.').map(|(outer, _)| outer))
}

/// The start of a package or group that names who publishes it, such as `org.junit` or `org.apache.kafka`.
pub fn publisher(path: &str) -> &str {
    let has_shared_root = SHARED_ROOTS.split_whitespace().any(|root| is_inside(path, root));
    let dots = if has_shared_root { 2 } else { 1 };
    path.match_indices('.').nth(dots).map_or(path, |(dot, _)| &path[..dot])
}

/// What the build files say about the packages of the libraries that they declare.
#[derive(Default)]
pub struct Declared {
    groups: FxHashSet<String>,
    publishers: FxHashSet<String>,
    words: FxHashSet<String>,
    /// Whether an artifact is there only to bring in others, whatever their publishers, as Spring's starters are.
    has_starter: bool,
}

impl Declared {
    pub fn new(artifacts: &[Artifact]) -> Self {
        let mut declared = Self::default();
        for Artifact { group, name } in artifacts {
            declared.groups.insert(group.clone());
            declared.publishers.insert(publisher(group).to_owned());
            let words = group.split(['.', '-']).chain(name.split(['.', '-']));
            declared.words.extend(words.map(|word| without_version(word).to_lowercase()));
            declared.has_starter |= name.split('-').any(|word| word == "starter");
            // Guava and Truth are widely used, and their package shares no telling word with their coordinates.
            if name == "guava" || name == "truth" {
                declared.publishers.insert("com.google.common".to_owned());
            }
        }
        for word in COMMON_WORDS.split_whitespace().chain([""]) {
            declared.words.remove(word);
        }
        declared
    }

    pub fn has_group(&self, package: &str) -> bool {
        self.groups.contains(package)
    }

    /// Whether something declared is likely to bring the package of `path`, itself or through its own dependencies.
    pub fn suggests(&self, path: &str) -> bool {
        let mut names = path.split('.').take(TELLING_NAMES);
        self.has_starter
            || self.publishers.contains(publisher(path))
            || names.any(|name| self.words.contains(without_version(name)))
    }
}

/// Gives `okhttp` for `okhttp3`.
fn without_version(word: &str) -> &str {
    word.trim_end_matches(|last: char| last.is_ascii_digit())
}
