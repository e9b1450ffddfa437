//! Driving a response: at once if nothing has to be waited for, and otherwise in a task.

use std::convert::Infallible;
use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker, ready};

use http::request::Parts;
use http::{Method, Response};
use tokio::task::JoinHandle;

use crate::body::ResponseBody;
use crate::lookup::Outcome;
use crate::reply::{self, Reply};
use crate::server::Server;

/// The response that [`ServePak`](crate::ServePak) is working on.
#[derive(Debug)]
pub struct ResponseFuture {
    state: State,
    is_head: bool,
}

#[derive(Debug)]
enum State {
    Ready(Option<io::Result<Reply>>),
    Spawned(JoinHandle<io::Result<Reply>>),
}

impl ResponseFuture {
    pub(crate) fn new(server: &Arc<Server>, request: Parts) -> Self {
        let is_head = request.method == Method::HEAD;
        let state = match server.look_up(&request, false) {
            Ok(Outcome::Ready(reply)) => State::Ready(Some(Ok(reply))),
            Ok(Outcome::File(found)) => State::start(Arc::clone(server).send(found, request)),
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                State::start(Arc::clone(server).look_up_on_pool(request))
            }
            Err(error) => State::Ready(Some(Err(error))),
        };
        Self { state, is_head }
    }
}

impl State {
    /// Spawns a task only if `work` has to wait, because that would slow down the rest.
    fn start(work: impl Future<Output = io::Result<Reply>> + Send + 'static) -> Self {
        let mut work = Box::pin(work);
        match work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(result) => Self::Ready(Some(result)),
            Poll::Pending => Self::Spawned(tokio::spawn(work)),
        }
    }
}

impl Future for ResponseFuture {
    type Output = Result<Response<ResponseBody>, Infallible>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let result = match &mut self.state {
            State::Ready(result) => result.take().expect("polled after it finished"),
            State::Spawned(task) => {
                ready!(Pin::new(task).poll(context)).unwrap_or_else(|panic| Err(panic.into()))
            }
        };
        let mut reply = result.unwrap_or_else(|cause| reply::failure(&cause));
        if self.is_head {
            *reply.body_mut() = ResponseBody::omitted();
        }
        Poll::Ready(Ok(reply))
    }
}
