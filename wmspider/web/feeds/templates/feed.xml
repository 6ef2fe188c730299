<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <title>{{ name }} · wmspider</title>
  <updated>{{ rows|map(attribute="found_at")|max|default(0)|iso }}</updated>
  <author><name>wmspider</name></author>
  <link rel="self" href="{{ address(after=request.args.get('after')) }}"/>
  {% if cursor %}
  <link rel="next" href="{{ address(after=cursor) }}"/>
  {% endif %}
{% block entries %}{% endblock %}
</feed>
