//! Reads the bytes of one JSON-RPC message, for either transport.
//!
//! Invariant: a request that cannot be read gets an error, with its id if that can be found, so that no client waits
//! for a reply that never comes. A notification never gets a reply.

use std::borrow::Cow;
use std::fmt;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};
use rmcp::model::{
    CallToolRequestParams, ClientJsonRpcMessage, ClientRequest, ErrorCode, InitializeRequestParams, RequestId,
};
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

use crate::base::text;

/// The methods that this server has. The library takes one of them with bad `params` for a method that it lacks.
const METHODS: [&str; 4] = ["initialize", "ping", "tools/list", "tools/call"];
/// A message of serde's quotes the bad value, which can be of any length.
const MAX_CAUSE_CHARS: usize = 300;
const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// Matches an escaped backslash, a pair of surrogates, or else a lone surrogate as its first group.
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?-u)\\\\|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|(\\u[dD][89a-fA-F][[:xdigit:]]{2})";
    Regex::new(pattern).expect("the pattern is tested")
});

/// Matches an id that is the last field of a message, where the TypeScript SDK puts it.
static ID_AT_END: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?-u),\s*"id"\s*:\s*(-?[0-9]+|"[^"\\]*")\s*\}\s*$"#).expect("the pattern is tested")
});

pub enum Incoming {
    /// A request or a notification, with its JSON as it should have been written.
    Message(Box<ClientJsonRpcMessage>, Value),
    Refused(Refusal),
    /// A notification that cannot be read, or a response. This server asks nothing, so it expects none.
    Unusable,
}

/// The error that answers a request which cannot be read.
pub struct Refusal {
    id: Option<RequestId>,
    pub code: ErrorCode,
    message: String,
}

impl Refusal {
    pub fn new(id: Option<RequestId>, code: ErrorCode, message: impl Into<String>) -> Self {
        Self { id, code, message: text::clip(message.into(), MAX_CAUSE_CHARS) }
    }

    /// For a message of which only the first and the last bytes were kept.
    pub fn too_long(max_bytes: usize, start: &[u8], end: &[u8]) -> Self {
        let id_at_end = || serde_json::from_slice(ID_AT_END.captures(end)?.get(1)?.as_bytes()).ok();
        let message = format!("Invalid request: it is over {max_bytes} bytes; send less at a time");
        Self::new(id_before_fault(start).or_else(id_at_end), ErrorCode::INVALID_REQUEST, message)
    }

    /// JSON-RPC wants a null for an id that is not known.
    pub fn to_json(&self) -> String {
        json!({"jsonrpc": "2.0", "id": self.id, "error": {"code": self.code, "message": self.message}}).to_string()
    }
}

pub fn read(bytes: &[u8]) -> Incoming {
    let bytes = without_lone_surrogates(bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes));
    let mut json: Value = match serde_json::from_slice(&bytes) {
        Ok(json) => json,
        Err(cause) => {
            let message = format!("Parse error: {cause}");
            return Incoming::Refused(Refusal::new(id_before_fault(&bytes), ErrorCode::PARSE_ERROR, message));
        }
    };
    let is_response = json.get("method").is_none() && (json.get("result").is_some() || json.get("error").is_some());
    if is_response {
        return Incoming::Unusable;
    }
    let id = RequestId::deserialize(&json["id"]).ok();
    if let Some(fault) = fault_of_envelope(&json, id.is_some()) {
        return Incoming::Refused(Refusal::new(id, ErrorCode::INVALID_REQUEST, format!("Invalid request: {fault}")));
    }
    mend_params(&mut json);
    match ClientJsonRpcMessage::deserialize(&json) {
        Ok(message) if !has_bad_params(&message) => Incoming::Message(Box::new(message), json),
        _ if id.is_none() => Incoming::Unusable,
        _ => {
            let message = format!("Invalid params: {}", fault_of_params(&json));
            Incoming::Refused(Refusal::new(id, ErrorCode::INVALID_PARAMS, message))
        }
    }
}

/// JavaScript writes a lone surrogate when it has cut a string inside an emoji. JSON allows that, but Rust's strings
/// do not, so it becomes the replacement character.
fn without_lone_surrogates(bytes: &[u8]) -> Cow<'_, [u8]> {
    if memchr::memmem::find(bytes, br"\u").is_none() {
        return bytes.into();
    }
    ESCAPE.replace_all(bytes, |found: &Captures| match found.get(1) {
        Some(_) => br"\ufffd".to_vec(),
        None => found[0].to_vec(),
    })
}

fn fault_of_envelope(json: &Value, has_good_id: bool) -> Option<&'static str> {
    if json.is_array() {
        Some("MCP has no batches; send one message at a time")
    } else if !json.is_object() {
        Some("a message is a JSON object")
    } else if json["jsonrpc"] != "2.0" {
        Some("`jsonrpc` must be \"2.0\"")
    } else if !json["method"].is_string() {
        Some("`method` must be a string")
    } else if json.get("id").is_some() && !has_good_id {
        Some("`id` must be a string or a whole number")
    } else if json.get("result").is_some() || json.get("error").is_some() {
        Some("a request has no `result` or `error`")
    } else {
        None
    }
}

/// Takes out a null that stands for nothing, and reads a tool's arguments if they were sent as one string.
fn mend_params(json: &mut Value) {
    let Some(fields) = json.as_object_mut() else { return };
    fields.retain(|_, value| !value.is_null());
    let Some(Value::Object(params)) = fields.get_mut("params") else { return };
    if let Some(Value::String(text)) = params.get("arguments") {
        let parsed = if text.is_empty() { Ok(Value::Null) } else { serde_json::from_str(text) };
        if let Ok(arguments) = parsed {
            params.insert("arguments".into(), arguments);
        }
    }
    params.retain(|_, value| !value.is_null());
}

fn has_bad_params(message: &ClientJsonRpcMessage) -> bool {
    let ClientJsonRpcMessage::Request(request) = message else { return false };
    matches!(&request.request, ClientRequest::CustomRequest(unknown) if METHODS.contains(&unknown.method.as_str()))
}

fn fault_of_params(json: &Value) -> String {
    let params = &json["params"];
    let cause = match json["method"].as_str() {
        _ if !params.is_object() => return "`params` must be an object".into(),
        Some("tools/call") => serde_path_to_error::deserialize::<_, CallToolRequestParams>(params).err(),
        Some("initialize") => serde_path_to_error::deserialize::<_, InitializeRequestParams>(params).err(),
        _ => None,
    };
    cause.map_or_else(|| "they do not fit the method".into(), |cause| cause.to_string())
}

/// The id of a message that is not whole JSON, if the text can be followed as far as that.
fn id_before_fault(bytes: &[u8]) -> Option<RequestId> {
    struct IdFinder<'a>(&'a mut Option<RequestId>);

    impl<'de> Visitor<'de> for IdFinder<'_> {
        type Value = ();

        fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str("a message")
        }

        fn visit_map<Fields: MapAccess<'de>>(self, mut fields: Fields) -> Result<(), Fields::Error> {
            while let Some(name) = fields.next_key::<String>()? {
                if name == "id" {
                    *self.0 = Some(fields.next_value()?);
                } else {
                    fields.next_value::<IgnoredAny>()?;
                }
            }
            Ok(())
        }
    }

    let mut id = None;
    // The fault is known already.
    _ = serde_json::Deserializer::from_slice(bytes).deserialize_map(IdFinder(&mut id));
    id
}
