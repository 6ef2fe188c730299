#let report = json("report.json")
#let (accent, ink, muted, rule) = ("#17616a", "#20262a", "#5c6569", "#dfe2e1").map(rgb)
#let longest-link = 8000 // bytes; Typst refuses a longer one

#set document(title: report.title + " · " + report.period, author: report.agency)
#set text(font: "Libertinus Serif", size: 10.5pt, fill: ink, lang: report.language.slice(0, 2))
#set par(leading: 0.55em, spacing: 0.7em)
#set page(paper: "a4", margin: (x: 20mm, top: 18mm, bottom: 22mm), footer: context {
  set text(8.5pt, muted)
  grid(
    columns: (1fr, auto), gutter: 2em,
    (report.agency, report.title, report.period).filter(part => part != "").join(" · "),
    counter(page).display("1 / 1", both: true),
  )
})
#show link: set text(accent)

#let caption(body, fill: accent, size: 8pt) = text(size, fill, weight: "bold", tracking: 0.08em, upper(body))
#let note(body) = if body != none { block(text(9pt, muted, body)) }
#let marked(pieces) = for (at, piece) in pieces.enumerate() {
  if calc.odd(at) { highlight(fill: rgb("#ffeca6"), piece) } else { piece }
}

#let timeline(chart) = block(breakable: false, above: 9mm, {
  caption(chart.title)
  set text(if chart.bars.len() > 20 { 7pt } else { 8.5pt })
  grid(
    columns: (1fr,) * chart.bars.len(), rows: (34mm, 4mm), align: center + bottom,
    ..chart.bars.map(bar => if bar.clips > 0 {
      stack(spacing: 1.2mm, bar.figure, rect(width: 76%, height: 29mm * bar.share, fill: rgb(bar.colour)))
    }),
    grid.hline(stroke: 0.5pt + muted),
    ..chart.bars.map(bar => if bar.named { place(center + bottom, box(width: 24mm, text(8.5pt, muted, bar.label))) }),
  )
})

#let breakdown(chart) = {
  block(below: 3.5mm, caption(chart.title))
  set text(9.5pt)
  for bar in chart.bars {
    block(above: 2.4mm, below: 1.2mm, grid(columns: (1fr, auto), gutter: 1em, bar.label, strong(bar.figure)))
    block(above: 0mm, rect(width: 100% * bar.share, height: 1.2mm, fill: rgb(bar.colour)))
  }
}

#let entry(clip, size, weight) = {
  block(sticky: true, below: 2.5mm, text(9pt, muted, {
    (text(ink, strong(clip.outlet)), ..clip.facts, ..clip.flags.map(emph)).join(" · ")
    if clip.tone != none {
      let colour = rgb(clip.tone.colour)
      h(0.8em)
      box(box(circle(radius: 2.2pt, fill: colour)) + h(0.3em) + text(colour, strong(clip.tone.name)))
    }
  }))
  let title = text(size, weight: weight, marked(clip.title))
  block(sticky: clip.quoted.len() > 0, above: 0mm, if clip.link == none or clip.link.len() > longest-link { title } else { link(clip.link, title) })
  for sentence in clip.quoted {
    block(above: 3mm, marked(sentence.pieces) + if sentence.role != none { text(9pt, muted, " (" + sentence.role + ")") })
  }
  if clip.more != none { note("… " + clip.more) }
}

#if report.logo or report.agency != "" or report.contact != "" {
  let name = block(text(12pt, strong(report.agency))) + note(report.contact)
  if report.logo {
    let logo = read("logo", encoding: none)
    context {
      let size = measure(image(logo, height: 15mm))
      let fitted = if size.width > 60mm { image(logo, width: 60mm) } else { image(logo, height: 15mm) }
      grid(columns: (auto, 1fr), gutter: 2em, align: (left + horizon, right + horizon), fitted, name)
    }
  } else { name }
  block(above: 4mm, below: 10mm, line(length: 100%, stroke: 0.5pt + rule))
}

#caption(report.heading, size: 9pt)
#block(above: 4mm, below: 4.5mm, text(28pt, weight: "bold", report.title))
#text(13pt, muted, report.period)

#block(above: 8mm, below: 3mm, grid(
  columns: (1fr,) * report.totals.len(), gutter: 2.5mm, fill: rgb("#eef4f4"), inset: 4mm,
  ..report.totals.map(total => stack(spacing: 2.5mm, text(24pt, accent, strong(total.figure)), text(muted, total.noun))),
))
#note(report.late)
#if report.timeline != none { timeline(report.timeline) }
#if report.breakdowns.len() > 0 {
  block(breakable: false, above: 9mm, grid(
    columns: (1fr,) * report.breakdowns.len(), gutter: 9mm, ..report.breakdowns.map(breakdown),
  ))
}

#show heading: set text(16pt)
#block(sticky: true, above: 10mm, below: 4mm, width: 100%, inset: (bottom: 2.5mm), stroke: (bottom: 1.2pt + accent), heading(report.words.stories))
#note(report.unlisted)
#if report.stories.len() == 0 { report.words.nothing }
#for (first, ..reprints) in report.stories {
  entry(first, 13pt, "bold")
  if reprints.len() > 0 {
    block(above: 4.5mm, inset: (left: 4mm, y: 0.5mm), stroke: (left: 1.2pt + rule), {
      set text(9.5pt)
      block(sticky: true, caption(report.words.reprints, fill: muted, size: 7pt))
      for clip in reprints {
        v(3.5mm, weak: true)
        entry(clip, 10.5pt, "regular")
      }
    })
  }
  block(above: 4.5mm, below: 4.5mm, line(length: 100%, stroke: 0.5pt + rule))
}
#note(report.made)
