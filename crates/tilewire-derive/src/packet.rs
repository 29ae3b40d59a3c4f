//! `#[derive(Packet)]` and `#[derive(PacketSet)]`.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Expr, Ident};

use crate::fields::Owner;
use crate::item::{Body, Item, Variant};
use crate::numbering::{self, Number, constant};

pub(crate) fn packet(item: &Item<'_>) -> syn::Result<TokenStream> {
    let Some(id) = &item.attributes.id else {
        let message = "a packet needs an id: add `#[wire(id = N)]`";
        return Err(syn::Error::new_spanned(item.ident, message));
    };
    let ids = numbering::packet_ids(&[explicit_id(item.name(), id)]);
    let header = item.header(item.generics.clone(), quote!(__codec::Packet));
    let (id, name) = (constant(0), item.name());
    Ok(quote! {
        #ids
        #header {
            const ID: __codec::PacketId = __codec::PacketId::new(#id);
            const NAME: &'static str = #name;
        }
    })
}

pub(crate) fn packet_set(item: &Item<'_>) -> syn::Result<TokenStream> {
    let Body::Enum(variants) = &item.body else {
        let message = "a packet set is an enum: for one packet, use `derive(Packet)`";
        return Err(syn::Error::new_spanned(item.ident, message));
    };
    let ids = variants.iter().map(|variant| variant_id(item, variant));
    let ids = numbering::packet_ids(&ids.collect::<syn::Result<Vec<_>>>()?);
    let (encode, decode) = (encode_packet(item, variants), decode_packet(item, variants));
    Ok(quote!(#ids #encode #decode))
}

fn encode_packet(item: &Item<'_>, variants: &[Variant<'_>]) -> TokenStream {
    let header = item.encode_header(quote!(__codec::EncodePacket));
    let patterns: Vec<_> = variants.iter().map(|v| v.fields.pattern()).collect();
    let ids = (0..variants.len()).map(constant);
    let names = variants.iter().map(Variant::name);
    let writes = variants
        .iter()
        .map(|v| v.fields.write(Owner::named(&v.name())));
    quote! {
        #header {
            #[inline]
            fn id(&self) -> __codec::PacketId {
                match *self { #(#patterns => __codec::PacketId::new(#ids),)* }
            }

            fn name(&self) -> &'static str {
                match *self { #(#patterns => #names,)* }
            }

            #[inline]
            fn write_payload(
                &self,
                __writer: &mut __codec::Writer<'_>,
            ) -> ::core::result::Result<(), __codec::EncodeError> {
                match *self { #(#patterns => { #writes ::core::result::Result::Ok(()) })* }
            }
        }
    }
}

fn decode_packet(item: &Item<'_>, variants: &[Variant<'_>]) -> TokenStream {
    let header = item.decode_header(quote!(__codec::DecodePacket<'__de>));
    let ids = (0..variants.len()).map(constant);
    let names = variants.iter().map(Variant::name);
    let reads = variants
        .iter()
        .map(|v| v.fields.read(Owner::named(&v.name())));
    quote! {
        #header {
            #[inline]
            fn read_payload(
                __id: __codec::PacketId,
                __reader: &mut __codec::Reader<'__de>,
            ) -> ::core::result::Result<::core::option::Option<Self>, __codec::DecodeError> {
                match __id.get() {
                    #(#ids => {
                        let __packet = #reads;
                        __reader.finish().map_err(|__error| __error.in_packet(#names))?;
                        ::core::result::Result::Ok(::core::option::Option::Some(__packet))
                    })*
                    _ => ::core::result::Result::Ok(::core::option::Option::None),
                }
            }
        }
    }
}

fn explicit_id(owner: String, id: &Expr) -> Number {
    Number {
        owner,
        value: id.to_token_stream(),
        span: id.span(),
    }
}

/// A variant's own id, or else that of the packet that it wraps.
fn variant_id(item: &Item<'_>, variant: &Variant<'_>) -> syn::Result<Number> {
    if let Some(id) = &variant.attributes.id {
        return Ok(explicit_id(variant.name(), id));
    }
    // Ids are checked once, apart from any use of the set, where its parameters do not exist.
    let wrapped = variant.fields.wrapped().map(ToTokens::to_token_stream);
    let Some(packet) = wrapped.filter(|packet| !item.is_generic(packet)) else {
        let message = "a packet needs an id: add `#[wire(id = N)]`, \
                       or wrap one `Packet` that uses no type parameter";
        return Err(syn::Error::new_spanned(variant.ident, message));
    };
    let packet = with_static_lifetimes(packet);
    Ok(Number {
        owner: variant.name(),
        value: quote!(<#packet as __codec::Packet>::ID.get()),
        span: variant.ident.span(),
    })
}

fn with_static_lifetimes(tokens: TokenStream) -> TokenStream {
    let mut after_quote = false;
    let tokens = tokens.into_iter().map(|token| {
        let is_quote = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '\'');
        let is_lifetime = std::mem::replace(&mut after_quote, is_quote);
        match token {
            TokenTree::Ident(ident) if is_lifetime => Ident::new("static", ident.span()).into(),
            TokenTree::Group(group) => {
                Group::new(group.delimiter(), with_static_lifetimes(group.stream())).into()
            }
            other => other,
        }
    });
    tokens.collect()
}
