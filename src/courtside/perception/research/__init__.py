"""The full stack: backends on ultralytics, mmpose and ptlflow. All run in torch, in fp32."""
