{% extends "feed.xml" %}
{% block entries %}
  <id>{{ urn(name) }}</id>
  <link rel="alternate" type="text/html" href="{{ origin }}{{ url_for('mentions.listing', job=name) }}"/>
  {% for row in rows %}
  {% set before, match, after = marked(row) %}
  {% set saved = origin ~ url_for("mentions.saved", mention_id=row.id) %}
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
{% endblock %}
