//! Times stretches of a stream's work by the device's clock.

use std::collections::HashMap;

use cranelift_amdgpu_runtime::Event;
use cubecl_common::profile::{Instant, ProfileDuration, ProfileTicks};
use cubecl_environment::backtrace::BackTrace;
use cubecl_server::server::{ProfileError, ProfilingToken, ServerError};

/// The stretches that have begun and not ended.
#[derive(Default)]
pub(super) struct Windows {
    open: HashMap<ProfilingToken, Result<(Instant, Event), ProfileError>>,
    opened: u64,
}

impl Windows {
    pub fn is_timing(&self) -> bool {
        !self.open.is_empty()
    }

    pub fn begin(&mut self, start: Event) -> ProfilingToken {
        self.opened += 1;
        let token = ProfilingToken { id: self.opened };
        self.open.insert(token, Ok((Instant::now(), start)));
        token
    }

    pub fn end(
        &mut self,
        token: ProfilingToken,
        end: Result<Event, ServerError>,
    ) -> Result<ProfileDuration, ProfileError> {
        let unknown = || ProfileError::NotRegistered { backtrace: BackTrace::capture() };
        let (begun, start) = self.open.remove(&token).ok_or_else(unknown)??;
        let end = end.map_err(|error| ProfileError::from(&error))?;
        Ok(ProfileDuration::new_device_time_maybe(async move {
            let duration = end.timestamp().ok()?.checked_sub(start.timestamp().ok()?)?;
            Some(ProfileTicks::from_start_end(begun, begun + duration))
        }))
    }

    pub fn abandon(&mut self, token: ProfilingToken) {
        self.open.remove(&token);
    }

    /// A kernel that did not run must not count as a fast one.
    pub fn spoil(&mut self, error: &ServerError) {
        self.open.values_mut().for_each(|window| *window = Err(error.into()));
    }
}
