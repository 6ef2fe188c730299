{% extends "feed.xml" %}
{% block entries %}
  <id>{{ urn("topics", name) }}</id>
  {% for clip in rows %}
  {% set mentions = (clip.mentions|unique(attribute="sentence", case_sensitive=true)|list)[:10] %}
  <entry>
    <id>{{ urn("topics", name, clip.id, clip.found_at) }}</id>
    <title>{{ clip.title or clip.outlet }}</title>
    <published>{{ clip.dated_at|iso }}</published>
    <updated>{{ clip.found_at|iso }}</updated>
    {% for author in clip.authors or [clip.outlet] %}
    <author><name>{{ author }}</name></author>
    {% endfor %}
    <category term="{{ clip.outlet }}"/>
    {% if clip.url|link %}
    <link rel="alternate" href="{{ clip.url }}"/>
    {% endif %}
    <summary>{{ mentions|join(" ", "sentence") }}</summary>
    <content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">
      <p>{{ clip.outlet }}</p>
      {% for mention in mentions %}
      {% set before, match, after = marked(mention) %}
      <p>{{ before }}<strong>{{ match }}</strong>{{ after }}</p>
      {% endfor %}
    </div></content>
  </entry>
  {% endfor %}
{% endblock %}
