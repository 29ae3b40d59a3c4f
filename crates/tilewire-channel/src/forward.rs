/// Inside an `impl Channel`, passes every method on to the channel that a type holds.
#[doc(hidden)]
#[macro_export]
macro_rules! forward_channel {
    ($self:ident => $inner:expr) => {
        fn send_with(
            &mut $self,
            message: $crate::Frame<'_>,
            options: $crate::SendOptions,
        ) -> Result<(), $crate::SendError> {
            ($inner).send_with(message, options)
        }

        fn flush(&mut $self) {
            ($inner).flush();
        }

        fn poll(&mut $self, now: ::std::time::Duration) {
            ($inner).poll(now);
        }

        fn receive(&mut $self) -> Result<Option<$crate::Frame<'_>>, $crate::Disconnect> {
            ($inner).receive()
        }

        fn queued_bytes(&$self) -> usize {
            ($inner).queued_bytes()
        }

        fn close(&mut $self, reason: $crate::Disconnect) {
            ($inner).close(reason);
        }

        fn is_finished(&$self) -> bool {
            ($inner).is_finished()
        }

        fn stats(&$self) -> $crate::Stats {
            ($inner).stats()
        }

        fn limits(&$self) -> $crate::Limits {
            ($inner).limits()
        }

        fn relay_pings(&mut $self) {
            ($inner).relay_pings();
        }

        fn set_waker(&mut $self, waker: &::std::task::Waker) {
            ($inner).set_waker(waker);
        }

        fn next_deadline(&$self) -> Option<::std::time::Duration> {
            ($inner).next_deadline()
        }

        fn peer_addr(&$self) -> Option<::std::net::SocketAddr> {
            ($inner).peer_addr()
        }

        fn send_unreliable(
            &mut $self,
            message: $crate::Frame<'_>,
        ) -> Result<(), $crate::SendError> {
            ($inner).send_unreliable(message)
        }

        fn max_unreliable_bytes(&$self) -> Option<usize> {
            ($inner).max_unreliable_bytes()
        }

        fn receive_with(
            &mut $self,
        ) -> Result<Option<($crate::Frame<'_>, $crate::SendOptions)>, $crate::Disconnect> {
            ($inner).receive_with()
        }

        fn privacy(&$self) -> $crate::Privacy {
            ($inner).privacy()
        }

        fn admit(&mut $self) {
            ($inner).admit();
        }
    };
}
