use std::{
    fs,
    io::{Read, Write},
    net::{SocketAddr, TcpStream},
    thread,
};

use cavatina_server::{Options, Server, Site};

fn bind(port: u16) -> anyhow::Result<Server> {
    let data = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?.keep();
    Server::bind(&Options { host: "127.0.0.1".into(), port, data: Some(data) })
}

fn serve(site: Site) -> SocketAddr {
    let server = bind(0).unwrap();
    let address = server.address().unwrap();
    thread::spawn(move || server.run(site));
    address
}

/// The whole reply. The path is sent as it is written, which an HTTP client would not do.
fn get(address: SocketAddr, path: &str, header: &str) -> String {
    let mut stream = TcpStream::connect(address).unwrap();
    write!(stream, "GET {path} HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\n{header}\r\n\r\n")
        .unwrap();
    let mut reply = Vec::new();
    stream.read_to_end(&mut reply).unwrap();
    String::from_utf8_lossy(&reply).into_owned()
}

fn header<'a>(reply: &'a str, name: &str) -> Option<&'a str> {
    reply.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
}

const GZIP: &str = "accept-encoding: gzip";

#[test]
fn code_is_typed_and_compressed_and_weights_keep_their_length() {
    let address = serve(Site::Embedded(|_| Some(&[b' '; 4000])));

    for (path, content_type) in [
        ("/", "text/html; charset=utf-8"),
        ("/pkg/page.js", "text/javascript; charset=utf-8"),
        ("/pkg/page.wasm", "application/wasm"),
        ("/NOTICE", "text/plain; charset=utf-8"),
    ] {
        let reply = get(address, path, GZIP);
        assert_eq!(header(&reply, "content-type"), Some(content_type));
        assert_eq!(header(&reply, "content-encoding"), Some("gzip"), "{path}");
    }
    assert_eq!(header(&get(address, "/models/pop.cvw", GZIP), "content-length"), Some("4000"));
}

#[test]
fn a_cached_file_is_sent_again_only_after_it_changes() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("two words.css");
    fs::write(&file, "old").unwrap();
    let address = serve(Site::Folder(folder.path().into()));

    let first = get(address, "/two%20words.css", GZIP);
    assert_eq!(header(&first, "cache-control"), Some("no-cache"));
    let revalidate = format!("if-none-match: {}", header(&first, "etag").unwrap());
    assert!(get(address, "/two%20words.css", &revalidate).starts_with("HTTP/1.1 304"));

    fs::write(&file, "new").unwrap();
    assert!(get(address, "/two%20words.css", &revalidate).ends_with("new"));
}

#[test]
fn files_outside_the_site_are_not_served() {
    let folder = tempfile::tempdir().unwrap();
    let outside = folder.path().join("outside.txt");
    fs::write(&outside, "private").unwrap();
    fs::create_dir(folder.path().join("site")).unwrap();
    let address = serve(Site::Folder(folder.path().join("site")));

    for path in
        ["/../outside.txt", "/%2e%2e/outside.txt", "/..%2Foutside.txt", &format!("/{}", outside.display())]
    {
        assert!(get(address, path, GZIP).starts_with("HTTP/1.1 404"), "{path}");
    }
}

#[test]
fn a_busy_port_is_named_with_the_remedy() {
    let first = bind(0).unwrap();
    let port = first.address().unwrap().port();

    let error = bind(port).err().unwrap().to_string();

    assert_eq!(error, format!("port {port} is in use by another program; choose another with --port"));
}
