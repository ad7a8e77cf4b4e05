use cavatina_jobs::render::*;
use std::{time::Instant,ops::ControlFlow};
use futures_util::FutureExt;
fn main(){
 let a:Vec<String>=std::env::args().collect();
 if a[1]=="split"{ let t=Instant::now(); let f=cavatina_formats::instruments::split(&std::fs::read(&a[2]).unwrap()).unwrap(); eprintln!("{:?}",t.elapsed()); std::fs::create_dir_all(&a[3]).unwrap(); for (n,b) in f{std::fs::write(format!("{}/{n}",a[3]),b).unwrap()} return}
 let song=cavatina_formats::midi::read(&std::fs::read(&a[1]).unwrap()).unwrap().song;
 let mut p=project_of_import(song);
 let mut s=Settings::default();
 for o in &a[3..]{ match o.as_str(){ "dry"=>{s.layout=Layout::Stereo;p.scene.room=cavatina_song::Room::None; for s in &mut p.scene.sources{s.position=cavatina_song::Position::FRONT}} "trio"=>p.song.tracks[1].instrument=cavatina_song::Instrument::VIBRAPHONE, n=>p.scene.sources[n.parse::<usize>().unwrap()].solo=true}}
 let t=Instant::now();
 let l=load_instruments(&p.song,async|n|std::fs::read(format!("/tmp/s/site/instruments/{n}")).map_err(|e|e.to_string()),|_|()).now_or_never().unwrap().unwrap();
 let t1=t.elapsed(); let secs=p.song.seconds();
 render(p,l,s,std::io::BufWriter::with_capacity(1<<18,std::fs::File::create(&a[2]).unwrap()),|_|ControlFlow::Continue(())).unwrap();
 eprintln!("{secs:.0}s load {t1:?} render {:?}",t.elapsed()-t1);
}
