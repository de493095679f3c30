//! Answers MCP requests, whichever transport brings them.
//!
//! Invariant: each reply comes from one index. A server that follows the latest build takes up a new one only before
//! it runs a tool, never while the tool runs.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::checkout::Checkout;
use crate::base::error::Result;
use crate::store::index::Index;
use crate::tools::{self, Offer, Reply, Session};

const INSTRUCTIONS: &str = "A read-only index of this repository; use it instead of reading files. Stop at the first \
    rung that answers: symbol.search, symbol.getCard, code.getSkeleton, code.getHotPath, code.needWindow. A symbolId \
    is path:Type.name, an unambiguous name, or a file's path. In a card's lists, a name without a path is in the file \
    named before it, or else the card's own; +N counts the entries that a higher maxItems shows. Pass the etag of a \
    lower rung as proof.";

#[derive(Clone)]
pub struct Server {
    /// All clients share the mutex. A call clones the inner `Arc`, and so holds no lock while its tool runs.
    index: Arc<Mutex<Arc<Index>>>,
    /// Whether each call is answered from the store's latest build.
    follows_latest: bool,
    session: Arc<Session>,
    /// It is absent if one index was asked for by name, or if no checkout holds the store.
    checkout: Option<Arc<Checkout>>,
}

/// What came of calling a tool.
struct Outcome {
    reply: Result<Reply>,
    /// Says that the checkout has moved on from the index.
    warning: Option<String>,
}

impl Server {
    pub fn new(index: Index, follows_latest: bool, session: Session) -> Self {
        let checkout = if follows_latest { Checkout::of(&index) } else { None };
        Self {
            index: Arc::new(Mutex::new(Arc::new(index))),
            follows_latest,
            session: Arc::new(session),
            checkout: checkout.map(Arc::new),
        }
    }

    pub(super) fn for_another_client(&self) -> Self {
        Self { session: Arc::new(self.session.for_another_client()), ..self.clone() }
    }

    fn current_index(&self) -> Result<Arc<Index>> {
        let mut index = self.index.lock().expect("no holder panics");
        if !self.follows_latest {
            return Ok(index.clone());
        }
        while let Some(latest) = index.store.latest()?
            && latest != index.at
        {
            match Index::open(&index.store, latest.clone()) {
                Ok(opened) => *index = Arc::new(opened),
                Err(error) => {
                    // If yet another build has ended meanwhile, that one is tried instead.
                    let is_still_latest = index.store.latest()? == Some(latest);
                    if is_still_latest {
                        return Err(error);
                    }
                }
            }
        }
        Ok(index.clone())
    }

    /// Runs a tool, and blocks until it ends. It is an error only if no index can be opened.
    fn run_tool(&self, request: CallToolRequestParams) -> Result<Outcome> {
        let started = Instant::now();
        let arguments = request.arguments.unwrap_or_default();
        let mut index = self.current_index()?;
        let mut reply = tools::call(&self.session, &index, &request.name, arguments.clone());
        // A build and then `gc` can take an index away in the middle of a call. The newer index then gets the call.
        while reply.is_err() {
            let current = self.current_index()?;
            if current.at == index.at {
                break;
            }
            index = current;
            reply = tools::call(&self.session, &index, &request.name, arguments.clone());
        }
        let files = reply.as_ref().map(Reply::files).unwrap_or_default();
        let warning = self.checkout.as_ref().and_then(|checkout| checkout.warning(&index, files));
        super::allocator::after_call(started.elapsed());
        Ok(Outcome { reply, warning })
    }
}

impl From<Outcome> for CallToolResult {
    fn from(outcome: Outcome) -> Self {
        let is_error = outcome.reply.is_err();
        let text = match outcome.reply {
            Ok(reply) => reply.text(),
            Err(error) => error.to_string(),
        };
        let mut content = vec![ContentBlock::text(text)];
        if let Some(warning) = outcome.warning {
            content.push(ContentBlock::text(warning));
        }
        if is_error { Self::error(content) } else { Self::success(content) }
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("sdl", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let offer = match self.current_index() {
            Ok(index) => Offer::of(&self.session, &index),
            // The tools that every index has are still listed, and a call of one reports the error.
            Err(_) => Offer::default(),
        };
        let mut listed = Vec::new();
        for tool in self.session.listing.tools(offer) {
            let annotations = ToolAnnotations::new().read_only(tool.is_read_only).open_world(false);
            listed.push(Tool::new(tool.name, tool.description, tool.schema).with_annotations(annotations));
        }
        Ok(ListToolsResult::with_all_items(listed))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        // The protocol makes an unknown tool an error of the request. Any other fault, such as a bad argument, is the
        // tool's result, which the model sees and can correct.
        tools::check_name(&request.name).map_err(|error| ErrorData::invalid_params(error.to_string(), None))?;
        let server = self.clone();
        let outcome = match tokio::task::spawn_blocking(move || server.run_tool(request)).await {
            Ok(Ok(outcome)) => outcome,
            Ok(Err(no_index)) => Outcome { reply: Err(no_index), warning: None },
            Err(panicked) => return Err(ErrorData::internal_error(panicked.to_string(), None)),
        };
        Ok(CallToolResult::from(outcome).into())
    }
}
