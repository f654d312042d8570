//! The thread's isl context: its work quota and its errors.

use std::ffi::{CStr, c_int, c_long};
use std::sync::atomic::AtomicPtr;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use super::ffi::{self, Raw};

/// What one question may cost, in isl's own unit: allocations and pivots.
const OPERATIONS_PER_QUESTION: u64 = 5_000_000;

/// Why isl gave no answer.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The quota ran out.
    #[error(
        "the iteration spaces are too intricate: one question took isl over {OPERATIONS_PER_QUESTION} operations"
    )]
    Quota,
    /// The time ran out.
    #[error("the iteration spaces are too intricate: isl found no answer in {} seconds", .0.as_secs())]
    Slow(Duration),
    /// A number in the answer needs more than 64 bits.
    #[error("a coefficient in the iteration spaces does not fit in 64 bits")]
    Overflow,
    /// Any other failure, in isl's words.
    #[error("isl failed: {0}")]
    Failed(String),
}

/// An answer from isl.
pub type Result<T> = std::result::Result<T, Error>;

struct Context(Raw);

impl Context {
    fn new() -> Self {
        // SAFETY: the context is fresh and stays on this thread.
        unsafe {
            let context = ffi::isl_ctx_alloc();
            assert!(!context.is_null(), "out of memory");
            ffi::isl_options_set_on_error(context, ffi::ON_ERROR_CONTINUE);
            ffi::isl_ctx_set_max_operations(context, OPERATIONS_PER_QUESTION);
            Self(context)
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: isl declines to free a context that objects still refer to.
        unsafe { ffi::isl_ctx_free(self.0) }
    }
}

thread_local! {
    static CONTEXT: Context = Context::new();
}

pub(super) fn context() -> Raw {
    CONTEXT.with(|context| context.0)
}

/// Asks one question with a fresh quota. An error anywhere inside it voids the answer.
pub fn with_quota<T>(question: impl FnOnce() -> Result<T>) -> Result<T> {
    // SAFETY: the context lives as long as the thread.
    unsafe {
        ffi::isl_ctx_reset_operations(context());
        ffi::isl_ctx_reset_error(context());
    }
    let answer = question()?;
    // SAFETY: as above.
    if unsafe { ffi::isl_ctx_last_error(context()) } == 0 { Ok(answer) } else { Err(last_error()) }
}

/// Stops work whose operations may each take long, so that the quota alone would allow it minutes.
pub(super) fn within<T>(patience: Duration, work: impl FnOnce() -> T) -> Result<T> {
    let ((running, ended), own) = (mpsc::channel::<()>(), AtomicPtr::new(context()));
    let answer = thread::scope(|scope| {
        scope.spawn(move || {
            if ended.recv_timeout(patience) == Err(RecvTimeoutError::Timeout) {
                // SAFETY: the context outlives the scope, and this only sets a flag that isl polls.
                unsafe { ffi::isl_ctx_abort(own.into_inner()) }
            }
        });
        let _running = running;
        work()
    });
    // SAFETY: the context lives as long as the thread.
    unsafe {
        let is_late = ffi::isl_ctx_aborted(context()) > 0;
        ffi::isl_ctx_resume(context());
        if is_late { Err(Error::Slow(patience)) } else { Ok(answer) }
    }
}

pub(super) fn last_error() -> Error {
    // SAFETY: the message is null or a string that the context keeps until the next error.
    unsafe {
        let message = ffi::isl_ctx_last_error_msg(context());
        if ffi::isl_ctx_last_error(context()) == ffi::ERROR_QUOTA {
            Error::Quota
        } else if message.is_null() {
            Error::Failed("no reason given".into())
        } else {
            Error::Failed(CStr::from_ptr(message).to_string_lossy().into_owned())
        }
    }
}

/// Reads an `isl_size`, which is negative after an error.
pub(super) fn size(answer: c_int) -> Result<c_int> {
    if answer < 0 { Err(last_error()) } else { Ok(answer) }
}

/// Reads an `isl_bool`.
pub(super) fn boolean(answer: c_int) -> Result<bool> {
    size(answer).map(|answer| answer > 0)
}

pub(super) fn integer(value: &ffi::Val) -> Result<i64> {
    // SAFETY: these calls only read the value, and the first one rejects null.
    unsafe {
        let fits = boolean(ffi::isl_val_is_int(value.0))?
            && ffi::isl_val_cmp_si(value.0, c_long::MAX) < 0
            && ffi::isl_val_cmp_si(value.0, c_long::MIN) > 0;
        if fits { Ok(ffi::isl_val_get_num_si(value.0)) } else { Err(Error::Overflow) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_past_its_time_is_stopped_and_later_work_is_not() {
        // SAFETY: the context lives as long as the thread.
        let is_stopped = || unsafe { ffi::isl_ctx_aborted(context()) } > 0;
        let endless = || {
            while !is_stopped() {
                thread::yield_now()
            }
        };
        assert_eq!(within(Duration::ZERO, endless), Err(Error::Slow(Duration::ZERO)));
        assert_eq!(within(Duration::from_secs(3600), is_stopped), Ok(false));
    }
}
