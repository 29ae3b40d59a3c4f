//! `#[derive(Encode, Decode)]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::spanned::Spanned;

use crate::fields::{Owner, decode_trait, encode_trait};
use crate::item::{Body, Item, Variant};
use crate::numbering::{self, Number, constant};

pub(crate) fn encode(item: &Item<'_>) -> syn::Result<TokenStream> {
    let name = item.name();
    let arms = match &item.body {
        Body::Struct(fields) => {
            let (pattern, write) = (fields.pattern(), fields.write(Owner::named(&name)));
            quote!(#pattern => { #write ::core::result::Result::Ok(()) })
        }
        Body::Enum(variants) => each_variant(&name, variants, |variant, owner, tag| {
            let (pattern, write) = (variant.fields.pattern(), variant.fields.write(owner));
            quote! {
                #pattern => {
                    __writer.write_varint(#tag);
                    #write
                    ::core::result::Result::Ok(())
                }
            }
        }),
    };
    let (tags, header) = (tags(item)?, item.encode_header(encode_trait()));
    let fixed_size = fixed_size(item, &encode_trait());
    let shape = shape(item);
    Ok(quote! {
        #tags
        #header {
            const FIXED_SIZE: ::core::option::Option<usize> = #fixed_size;

            #[inline]
            fn encode(
                &self,
                __writer: &mut __codec::Writer<'_>,
            ) -> ::core::result::Result<(), __codec::EncodeError> {
                match *self { #arms }
            }

            fn wire_shape() -> __codec::Shape {
                #shape
            }
        }
    })
}

pub(crate) fn decode(item: &Item<'_>) -> syn::Result<TokenStream> {
    let name = item.name();
    let fixed_size = fixed_size(item, &decode_trait());
    let (min_size, body) = match &item.body {
        Body::Struct(fields) => {
            let read = fields.read(Owner::named(&name));
            (fields.min_size(), quote!(::core::result::Result::Ok(#read)))
        }
        Body::Enum(variants) => (quote!(1), read_enum(&name, variants)),
    };
    let (tags, header) = (tags(item)?, item.decode_header(decode_trait()));
    Ok(quote! {
        #tags
        #header {
            const FIXED_SIZE: ::core::option::Option<usize> = #fixed_size;
            const MIN_SIZE: usize = #min_size;

            #[inline]
            fn decode(
                __reader: &mut __codec::Reader<'__de>,
            ) -> ::core::result::Result<Self, __codec::DecodeError> {
                #body
            }
        }
    })
}

/// An enum has a fixed size if no variant has fields and every tag takes one byte.
fn fixed_size(item: &Item<'_>, codec: &TokenStream) -> TokenStream {
    match &item.body {
        Body::Struct(fields) => fields.fixed_size(codec),
        Body::Enum(variants) if variants.iter().all(|v| v.fields.iter().next().is_none()) => {
            let tags = (0..variants.len()).map(constant);
            quote! {
                match 0_u64 #(| #tags)* {
                    0..0x80 => ::core::option::Option::Some(1),
                    _ => ::core::option::Option::None,
                }
            }
        }
        Body::Enum(_) => quote!(::core::option::Option::None),
    }
}

fn shape(item: &Item<'_>) -> TokenStream {
    let name = item.name();
    match &item.body {
        Body::Struct(fields) => fields.shape(&name),
        Body::Enum(variants) => {
            let variants = each_variant(&name, variants, |variant, _, tag| {
                let (name, fields) = (variant.name(), variant.fields.shape(""));
                quote!((#tag as u32, #name, #fields),)
            });
            quote!(__codec::Shape::of_variants(#name, ::core::convert::From::from([#variants])))
        }
    }
}

fn read_enum(name: &str, variants: &[Variant<'_>]) -> TokenStream {
    let arms = each_variant(name, variants, |variant, owner, tag| {
        let read = variant.fields.read(owner);
        quote!(#tag => ::core::result::Result::Ok(#read),)
    });
    quote! {
        match __reader.read_varint().map_err(|__error| __error.in_packet(#name))? {
            #arms
            __tag => {
                let __kind = __codec::DecodeErrorKind::UnknownVariant(__tag);
                ::core::result::Result::Err(__codec::DecodeError::from(__kind).in_packet(#name))
            }
        }
    }
}

fn each_variant(
    name: &str,
    variants: &[Variant<'_>],
    arm: impl Fn(&Variant<'_>, Owner<'_>, syn::Ident) -> TokenStream,
) -> TokenStream {
    let arms = variants.iter().enumerate().map(|(index, variant)| {
        let owner = Owner {
            name,
            variant: Some(&variant.name()),
        };
        arm(variant, owner, constant(index))
    });
    arms.collect()
}

/// Declares the tags of an enum, which count on from the last explicit one as discriminants do.
fn tags(item: &Item<'_>) -> syn::Result<TokenStream> {
    let Body::Enum(variants) = &item.body else {
        return Ok(TokenStream::new());
    };
    let (mut base, mut offset) = (quote!(0), 0_i128);
    let mut numbers = Vec::new();
    for variant in variants {
        let explicit = variant.attributes.tag.as_ref().or(variant.discriminant);
        if let Some(tag) = explicit {
            (base, offset) = (tag.to_token_stream(), 0);
        } else if let Some(id) = &variant.attributes.id {
            let message = "`id` is for `derive(PacketSet)`: a variant of a value has a `tag`";
            return Err(syn::Error::new_spanned(id, message));
        }
        numbers.push(Number {
            owner: variant.name(),
            value: quote!((#base) as i128 + #offset),
            span: explicit.map_or(variant.ident.span(), Spanned::span),
        });
        offset += 1;
    }
    Ok(numbering::tags(&numbers))
}
