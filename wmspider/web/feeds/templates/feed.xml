<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <id>{{ urn(name) }}</id>
  <title>{{ name }} · wmspider</title>
  <updated>{{ (rows[0].found_at if rows else 0)|iso }}</updated>
  <author><name>wmspider</name></author>
  <link rel="self" href="{{ url_for('feeds.atom', name=name, after=request.args.get('after'), _external=true) }}"/>
  <link rel="alternate" type="text/html" href="{{ url_for('mentions.listing', job=name, _external=true) }}"/>
  {% if cursor %}
  <link rel="next" href="{{ url_for('feeds.atom', name=name, after=cursor, _external=true) }}"/>
  {% endif %}
  {% for row in rows %}
  {% set before, match, after = marked(row) %}
  {% set saved = url_for("mentions.saved", mention_id=row.id, _external=true) %}
  <entry>
    <id>{{ urn(name, row.id, row.found_at) }}</id>
    <title>{{ row.title or row.match }}</title>
    <updated>{{ row.found_at|iso }}</updated>
    <link rel="alternate" href="{{ row.url|link or saved }}"/>
    <link rel="related" href="{{ saved }}"/>
    <summary>{{ row.sentence }}</summary>
    <content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">{{ before }}<strong>{{ match }}</strong>{{ after }}</div></content>
  </entry>
  {% endfor %}
</feed>
