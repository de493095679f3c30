//! Finds the argument of a tool that a client means by a name.
//!
//! Invariant: case, `_` and `-` never matter in a name, and no other name wins over an argument's own.

use serde_json::Value;

use crate::tools::JsonObject;

/// Each row has names that clients send, and the arguments that they stand for. A tool takes the first of those that
/// it has and that suits the value. Where two names compete for one argument, the earlier row wins.
const SYNONYMS: [(&str, &str); 32] = [
    (
        "symbolId symbol symbolName qualifiedName functionName function id",
        "symbolId functionName qualifiedName symbolIds entrySymbols focusSymbols artifact_id memoryId",
    ),
    ("name", "symbolId functionName qualifiedName namePattern query"),
    ("symbolIds symbols ids names", "symbolIds entrySymbols focusSymbols targets symbolId"),
    (
        "query pattern q text search searchTerm term keyword keywords cypher",
        "query pattern taskText symbolId functionName qualifiedName",
    ),
    ("taskText task taskDescription question prompt issue", "taskText"),
    ("symbolId symbol symbolName", "query"),
    ("path file filePath fileName", "file path filePattern paths symbolId qualifiedName"),
    ("target", "symbolId"),
    ("filePattern glob include folder directory dir", "filePattern path scopes"),
    ("paths files filePaths", "paths targets editedFiles focusPaths fileRelPaths filePattern path"),
    (
        "limit maxResults maxRows maxCount numResults headLimit topK top max count pageSize scopeLimit",
        "limit pageSize maxCards maxDirectories maxLines",
    ),
    ("expectedLines", "maxLines"),
    ("maxBlastRadius", "maxCards"),
    ("maxTokens maxEstimatedTokens tokens tokenBudget budget", "maxTokens maxEstimatedTokens maxTotalTokens"),
    ("offset scopeOffset skip", "offset startLine"),
    ("start line fromLine firstLine lineStart from", "startLine"),
    ("end toLine lastLine lineEnd to", "endLine"),
    ("range lineRange viewRange", "lines"),
    ("regexp isRegex isRegexp useRegex", "regex"),
    ("depth maxDepth hops maxHops", "depth maxDepth"),
    ("identifiers identifier", "identifiersToFind"),
    ("kind type types", "kinds types"),
    ("lang", "language"),
    ("context c", "contextLines"),
    ("caseInsensitive i", "ignoreCase"),
    ("outputMode", "mode"),
    ("minConfidence minCallConfidence", "minConfidence minCallConfidence"),
    ("from base since fromVersion", "fromVersion since functionName"),
    ("to head", "toVersion"),
    ("knownCardEtags", "knownEtags"),
    ("spilloverHandle handle", "sliceHandle"),
    ("nextCursor", "cursor"),
];

/// Each name that clients send for a switch, with the argument that says the reverse.
const OPPOSITES: [(&str, &str); 2] = [("caseSensitive", "ignoreCase"), ("matchCase", "ignoreCase")];

/// The arguments that narrow a call to some files or folders.
const PLACES: &str = "path filePattern editedFiles focusPaths scopes";
/// The limits of which 0 would ask for nothing at all.
const NEVER_ZERO: &str = "limit pageSize depth maxDepth maxLines maxCards maxTokens maxEstimatedTokens maxTotalTokens";

/// Prompts written for SDL-MCP and codebase-memory-mcp pass these. None of them narrows an answer: a server has one
/// index, and one way to write a reply.
const IDLE: &str = "project repo repoId format wireFormat wireFormatVersion fields detail level granularity verbose \
    debug cardDetail adaptiveDetail contextMode sliceContext knownVersion riskLabels maxActions maxDurationMs \
    requireDiagnostics excludeExternal includeConnected includeNeighbors includeEvidence includeDetails \
    includeHotspots includeResolutionMetadata includeRetrievalEvidence";

/// Some clients add these to the schema of every tool, for their own use, and then send them on.
const ADDED_BY_CLIENTS: &str = "waitForPrevious waitForPreviousTools toolAction toolSummary explanation";

/// The names of an object that holds all the arguments of a call.
const CALL_WRAPPERS: &str = "args arguments params parameters input";
/// The names of an object that holds some. Its fields may as well stand beside it.
const GROUPS: &str = "budget options filter filters";

/// A shorter name is too near to others for a slip to be told from another word.
const MIN_LETTERS_FOR_ONE_SLIP: usize = 4;
const MIN_LETTERS_FOR_TWO_SLIPS: usize = 7;

/// An argument of a tool.
#[derive(Clone, Copy)]
pub struct Place {
    /// The argument that it is a field of, such as `budget`.
    pub parent: Option<&'static str>,
    pub name: &'static str,
    pub schema: &'static Value,
}

/// The argument that has this very name.
pub fn own(name: &str, schema: &'static JsonObject) -> Option<Place> {
    places_in(&schema["properties"], None).find(|place| is_same(place.name, name))
}

/// The arguments that `name` may stand for, the likeliest first.
pub fn synonyms(name: &str, schema: &'static JsonObject) -> Vec<Place> {
    let mut places: Vec<Place> = places_in(&schema["properties"], None).collect();
    for group in places_in(&schema["properties"], None).filter(|place| is_among(place.name, GROUPS)) {
        places.extend(places_in(&group.schema["properties"], Some(group.name)));
    }
    let rows = SYNONYMS.iter().filter(|(given, _)| is_among(name, given));
    let meanings = [name].into_iter().chain(rows.flat_map(|(_, meant)| meant.split(' ')));
    meanings.filter_map(|meant| places.iter().copied().find(|place| is_same(place.name, meant))).collect()
}

/// The switch that says the reverse of `name`.
pub fn opposite(name: &str, schema: &'static JsonObject) -> Option<Place> {
    let (_, reverse) = OPPOSITES.iter().find(|(given, _)| is_same(name, given))?;
    own(reverse, schema)
}

/// A name of a lower rank is the surer one for its argument.
pub fn rank(name: &str) -> usize {
    SYNONYMS.iter().position(|(given, _)| is_among(name, given)).unwrap_or(SYNONYMS.len())
}

/// The arguments that `name` is fewest slips away from, with that number, if it is small.
pub fn near(name: &str, schema: &'static JsonObject) -> Vec<(Place, usize)> {
    let given: String = letters(name).collect();
    let max_slips = match given.len() {
        ..MIN_LETTERS_FOR_ONE_SLIP => return Vec::new(),
        MIN_LETTERS_FOR_ONE_SLIP..MIN_LETTERS_FOR_TWO_SLIPS => 1,
        _ => 2,
    };
    let mut near = Vec::new();
    for place in places_in(&schema["properties"], None) {
        let own: String = letters(place.name).collect();
        if own.len().abs_diff(given.len()) <= max_slips {
            near.push((place, strsim::osa_distance(&given, &own)));
        }
    }
    let fewest = near.iter().map(|(_, slips)| *slips).min().unwrap_or(0).min(max_slips);
    near.retain(|(_, slips)| *slips == fewest);
    near
}

pub fn holds_places(name: &str) -> bool {
    is_among(name, PLACES)
}

pub fn is_never_zero(name: &str) -> bool {
    is_among(name, NEVER_ZERO)
}

pub fn is_idle(name: &str) -> bool {
    is_among(name, IDLE)
}

pub fn is_added_by_clients(name: &str) -> bool {
    is_among(name, ADDED_BY_CLIENTS)
}

pub fn holds_all_arguments(name: &str) -> bool {
    is_among(name, CALL_WRAPPERS)
}

pub fn is_wrapper(name: &str) -> bool {
    holds_all_arguments(name) || is_among(name, GROUPS)
}

pub fn is_same(left: &str, right: &str) -> bool {
    letters(left).eq(letters(right))
}

pub fn is_among(name: &str, names: &str) -> bool {
    names.split(' ').any(|other| is_same(name, other))
}

fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|letter| !matches!(letter, '_' | '-' | ' ')).map(|letter| letter.to_ascii_lowercase())
}

fn places_in(properties: &'static Value, parent: Option<&'static str>) -> impl Iterator<Item = Place> {
    properties.as_object().into_iter().flatten().map(move |(name, schema)| Place { parent, name, schema })
}
