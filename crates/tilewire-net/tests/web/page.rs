//! A page's end of a link, on any carrier.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{CryptoProvider, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, Error, SignatureScheme};
use tilewire_channel::{Channel, Disconnect, Limits, Protocol};

use crate::harness::{Accepted, accept, eventually, message, receive, send};
use crate::server::Server;

pub(crate) trait Carrier {
    /// Sends what the protocol has, and feeds it what has come. It does not wait.
    fn exchange(&mut self, protocol: &mut Protocol);
}

pub(crate) struct Page<C> {
    pub(crate) carrier: C,
    pub(crate) protocol: Protocol,
}

impl<C: Carrier> Page<C> {
    /// Says hello.
    pub(crate) fn new(carrier: C) -> Self {
        let protocol = Protocol::new(Limits::client());
        let mut page = Self { carrier, protocol };
        page.protocol.send(message(b"hello")).unwrap();
        page.protocol.flush();
        page.carrier.exchange(&mut page.protocol);
        page
    }

    pub(crate) fn join(carrier: C, server: &mut Server) -> (Self, Accepted) {
        let page = Self::new(carrier);
        let mut channel = accept(&mut server.listener);
        assert_eq!(receive(&mut channel).unwrap(), b"hello");
        (page, channel)
    }

    pub(crate) fn until<T>(&mut self, mut look: impl FnMut(&mut Protocol) -> Option<T>) -> T {
        eventually(|| {
            self.protocol.flush();
            self.carrier.exchange(&mut self.protocol);
            look(&mut self.protocol)
        })
    }

    pub(crate) fn receive(&mut self) -> Result<Vec<u8>, Disconnect> {
        self.until(|protocol| Some(protocol.receive().transpose()?.map(|it| it.payload.into())))
    }

    /// What every link must do: carry a large message each way, and then the server's reason.
    pub(crate) fn check(&mut self, channel: &mut dyn Channel) {
        let large = Vec::from_iter((0..300_000_u32).map(|index| (index % 251) as u8));
        self.protocol.send(message(&large)).unwrap();
        assert!(self.until(|_| Some(channel.receive().unwrap()?.payload == large)));
        send(channel, &large);
        channel.close(Disconnect::Kicked("bye".into()));
        assert!(self.receive().unwrap() == large);
        assert_eq!(self.receive(), Err(Disconnect::Kicked("bye".into())));
    }
}

/// Takes any certificate, which the scenario then looks at.
pub(crate) fn tls_config(protocols: &[&str]) -> Arc<ClientConfig> {
    #[expect(deprecated, reason = "it is the provider that the crate has")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let mut config = ClientConfig::builder_with_provider(Arc::clone(&provider))
        .with_safe_default_protocol_versions()
        .unwrap()
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(AnyCertificate(provider)))
        .with_no_client_auth();
    config.alpn_protocols = protocols.iter().map(|it| it.as_bytes().into()).collect();
    Arc::new(config)
}

#[derive(Debug)]
struct AnyCertificate(Arc<CryptoProvider>);

impl ServerCertVerifier for AnyCertificate {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        Err(rustls::PeerIncompatible::Tls12NotOffered.into())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let algorithms = &self.0.signature_verification_algorithms;
        verify_tls13_signature(message, certificate, signature, algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.signature_verification_algorithms.supported_schemes()
    }
}
