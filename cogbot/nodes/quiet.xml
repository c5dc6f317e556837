<?xml version="1.0" encoding="UTF-8"?>
<!-- Any Fast DDS. It would log two errors on finding that the dead-man denies it shared memory. -->
<dds xmlns="http://www.eprosima.com">
  <log>
    <use_default>FALSE</use_default>
  </log>
</dds>
